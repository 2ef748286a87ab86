-- Returns a function that tells the time in seconds. Lua's own has no fractions.

local ffi = require("ffi")

ffi.cdef([[
  typedef struct { long seconds, nanoseconds; } clock_reading;
  int clock_gettime(int clock, clock_reading *reading);
]])

local monotonic = ffi.os == "OSX" and 6 or 1
local reading = ffi.new("clock_reading")

return function()
  ffi.C.clock_gettime(monotonic, reading)
  return tonumber(reading.seconds) + tonumber(reading.nanoseconds) / 1e9
end
