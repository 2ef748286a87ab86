-- Repeats one GET. There is no response hook, which would copy every body into
-- Lua and slow the fastest operations most; wrk counts 4xx and 5xx by itself.

local sample = require("sample")

function done(summary, latency)
  sample.record(summary, latency, 0)
end
