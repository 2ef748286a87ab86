-- Repeats one GET, whose URL may hold a range: see template.lua. There is no
-- response hook, which would copy every body into Lua and slow the fastest
-- operations most; wrk counts 4xx and 5xx by itself.

local result = require("result")
local template = require("template")

local threads = 0

function setup(thread)
  threads = threads + 1
  thread:set("thread_number", threads)
end

-- Without a range there is no request hook either, and wrk runs no Lua at all.
function init()
  math.randomseed(os.time() + thread_number)
  request = template()
end

function done(summary, latency)
  result(summary, latency, {})
end
