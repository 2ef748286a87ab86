-- Builds writes for random seeded users, each with an event_id of its own.

local scores = {}

local users = tonumber(os.getenv("USERS"))
local tasks = tonumber(os.getenv("TASKS") or "") -- nil for scores with no task
local tiebreaks = tonumber(os.getenv("TIEBREAKS") or "0") -- named v1, v2 and so on
local at = os.getenv("AT") -- nil for the present
local id_prefix
local sent = 0
-- The path may hold a range of contests, such as /contests/c{1..500}/scores.
local head, lowest, highest, tail = wrk.path:match("^(.-){(%d+)%.%.(%d+)}(.*)$")

function scores.init(thread_number)
  id_prefix = os.getenv("RUN_ID") .. "-" .. thread_number
  wrk.method = "POST"
  wrk.headers["Authorization"] = "Bearer " .. os.getenv("API_KEY")
  wrk.headers["Content-Type"] = "application/json"
end

-- next returns a request, and the points that it adds.
function scores.next()
  local points = math.random(100)
  sent = sent + 1
  local path = head and head .. math.random(tonumber(lowest), tonumber(highest)) .. tail
  local more = tasks and ',"task":"L' .. math.random(tasks) .. '"' or ""
  more = more .. (at and ',"at":"' .. at .. '"' or "")
  for i = 1, tiebreaks do
    more = more .. (i == 1 and ',"tiebreaks":{"v' or ',"v') .. i .. '":' .. math.random(100) .. (i == tiebreaks and "}" or "")
  end
  return wrk.format(nil, path, nil, string.format(
    '{"user_id":"u%d","score":%d,"event_id":"%s-%d"%s}', math.random(users), points, id_prefix, sent, more)), points
end

-- A duplicate writes nothing, so counting one would flatter the result.
function scores.counted(status, body)
  return status == 200 and body:find('"duplicate":false', 1, true) ~= nil
end

return scores
