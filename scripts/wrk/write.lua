-- Posts scores for random seeded users, each with an event_id of its own.

local sample = require("sample")

local users = tonumber(os.getenv("USERS"))
local run_id = os.getenv("RUN_ID")
local threads = {}
local sent = 0

-- Global, because that is how wrk passes values between threads.
thread_number = 0
wrong = 0

function setup(thread)
  table.insert(threads, thread)
  thread:set("thread_number", #threads)
end

function init()
  math.randomseed(os.time() + thread_number)
  wrk.method = "POST"
  wrk.headers["Authorization"] = "Bearer " .. os.getenv("API_KEY")
  wrk.headers["Content-Type"] = "application/json"
end

function request()
  sent = sent + 1
  return wrk.format(nil, nil, nil, string.format(
    '{"user_id":"u%d","score":%d,"event_id":"%s-%d-%d"}',
    math.random(users), math.random(100), run_id, thread_number, sent))
end

-- A duplicate writes nothing, so counting one would flatter the result.
function response(status, _, body)
  if status ~= 200 or not body:find('"duplicate":%s*false') then
    wrong = wrong + 1
  end
end

function done(summary, latency)
  local total = 0
  for _, thread in ipairs(threads) do
    total = total + thread:get("wrong")
  end
  sample.record(summary, latency, total)
end
