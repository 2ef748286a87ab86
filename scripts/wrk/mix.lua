-- Sends writes of BATCH scores and, for a share READS of its requests, reads, to
-- the contests PREFIX1 to PREFIX<CONTESTS>, with a pause of PAUSE_MS between two
-- on one connection. A refusal with Retry-After is expected, and anything else
-- but a 200 or a missing entry is wrong.

local function number(name)
  return tonumber(os.getenv(name))
end

local prefix, contests, users = os.getenv("PREFIX"), number("CONTESTS"), number("USERS")
local batch, reads, pause_ms = number("BATCH"), number("READS"), number("PAUSE_MS")
local headers = { Authorization = "Bearer " .. os.getenv("API_KEY") }
local read_paths = { "", "", "/u%d", "/u%d?around=4", "?offset=%d", "/u%d?fresh=true" }
local worker

-- Global, because that is how wrk passes values between threads.
served, refused, wrong = 0, 0, 0

function setup(thread)
  worker = thread
end

function init()
  math.randomseed(os.time())
end

function delay()
  return pause_ms
end

function request()
  local contest = "/contests/" .. prefix .. math.random(contests)
  if math.random() < reads then
    return wrk.format("GET", contest .. "/leaderboard" .. read_paths[math.random(#read_paths)]:format(math.random(users)))
  end
  local scores = {}
  for i = 1, batch do
    scores[i] = string.format('{"user_id":"u%d","score":%d}', math.random(users), math.random(100))
  end
  return wrk.format("POST", contest .. "/scores/batch", headers, '{"scores":[' .. table.concat(scores, ",") .. "]}")
end

function response(status, reply_headers, body)
  if status == 200 or body:find("entry_not_found", 1, true) then
    served = served + 1
  elseif (status == 429 or status == 503) and reply_headers["Retry-After"] then
    refused = refused + 1
  else
    wrong = wrong + 1
  end
end

function done(summary, latency)
  local e, seconds = summary.errors, summary.duration / 1e6
  print(string.format("mix %.0f %.0f %d %.0f", worker:get("served") / seconds, worker:get("refused") / seconds,
    worker:get("wrong") + e.connect + e.read + e.write + e.timeout, latency:percentile(50) / 1e3))
end
