-- Sends OPERATION (write, top or rank) on a schedule, from one thread, for
-- RUN_SECONDS. wrk must run longer than that: it hangs up on requests in flight,
-- and nobody would know whether those had counted.

local now = require("clock")
require("result")
local scores = require("scores")
local template = require("template")

local operation = os.getenv("OPERATION")

-- A little above the rate, which is measured up to the last reply.
local pace = tonumber(os.getenv("RATE")) * 1.02
local planned = math.ceil(pace * tonumber(os.getenv("RUN_SECONDS")))
local never_ms = 24 * 3600 * 1000

local next_request, is_right, began
local scheduled = 0

-- Most unanswered requests were never sent, for want of a free connection.
counts = { requests = 0, errors = 0, unanswered = planned, late = 0, points = 0, seconds = 0 }

local function reply_with(text)
  return function(status, body)
    return status == 200 and body:find(text, 1, true) ~= nil
  end
end

function init()
  if operation == "write" then
    math.randomseed(os.time())
    scores.init(1)
    next_request, is_right = scores.next, scores.counted
  elseif operation == "rank" then
    -- Not the writer's seed, or ranks would be read for the users just written.
    math.randomseed(-os.time())
    next_request, is_right = template(), reply_with('"entry":{"rank":')
  else
    next_request, is_right = wrk.format, reply_with('"entries":[{"rank":1,')
  end
end

-- delay gives a free connection the next place in the schedule.
function delay()
  if scheduled == planned then
    return never_ms
  end
  local time = now()
  began = began or time
  local wait = began + scheduled / pace - time
  scheduled = scheduled + 1
  if wait < 0 then
    counts.late = counts.late + 1
  end
  return math.max(0, wait * 1000)
end

function request()
  local text, added = next_request()
  -- Before it begins, wrk asks for one request that it never sends.
  if began and added then
    counts.points = counts.points + added
  end
  return text
end

function response(status, _, body)
  local outcome = is_right(status, body) and "requests" or "errors"
  counts[outcome], counts.unanswered = counts[outcome] + 1, counts.unanswered - 1
  counts.seconds = now() - began
end
