-- Repeats one GET, whose URL may hold a range: see template.lua. There is no
-- response hook, which would copy every body into Lua and slow the fastest
-- operations most; wrk counts 4xx and 5xx by itself.

require("result")
local template = require("template")

-- Without a range there is no request hook either, and wrk runs no Lua at all.
function init()
  math.randomseed(os.time() + thread_number)
  request = template()
end
