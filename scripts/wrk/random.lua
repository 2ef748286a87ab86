-- As read.lua, but for a URL with a range in it: see template.lua.

local sample = require("sample")
local template = require("template")

local threads = 0
local next_request

function setup(thread)
  threads = threads + 1
  thread:set("thread_number", threads)
end

function init()
  math.randomseed(os.time() + thread_number)
  next_request = template()
end

function request()
  return next_request()
end

function done(summary, latency)
  sample.record(summary, latency, 0)
end
