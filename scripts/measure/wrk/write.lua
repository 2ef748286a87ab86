-- Posts scores for random seeded users, each with an event_id of its own.

local result = require("result")
local scores = require("scores")

local threads = {}

-- Global, because that is how wrk passes values between threads.
thread_number = 0
wrong = 0

function setup(thread)
  table.insert(threads, thread)
  thread:set("thread_number", #threads)
end

function init()
  math.randomseed(os.time() + thread_number)
  scores.init(thread_number)
end

function request()
  return (scores.next())
end

function response(status, _, body)
  if not scores.counted(status, body) then
    wrong = wrong + 1
  end
end

function done(summary, latency)
  local total = 0
  for _, thread in ipairs(threads) do
    total = total + thread:get("wrong")
  end
  result(summary, latency, { errors = total })
end
