-- Sends writes of BATCH scores and, for a share READS of its requests, reads, to
-- the URL's contest with a number from 1 to CONTESTS added to its id. A connection
-- pauses PAUSE_MS between two. A refusal with Retry-After is expected, and anything
-- else but a 200 or a missing entry is wrong.

require("result")

local function number(name)
  return tonumber(os.getenv(name))
end

local contests, users = number("CONTESTS"), number("USERS")
local batch, reads, pause_ms = number("BATCH"), number("READS"), number("PAUSE_MS")
local headers = { Authorization = "Bearer " .. os.getenv("API_KEY") }
local read_paths = { "", "", "/u%d", "/u%d?around=4", "?offset=%d", "/u%d?fresh=true" }

counts = { requests = 0, refused = 0, errors = 0 }

function init()
  math.randomseed(os.time())
end

function delay()
  return pause_ms
end

function request()
  local contest = wrk.path .. math.random(contests)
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
    counts.requests = counts.requests + 1
  elseif (status == 429 or status == 503) and reply_headers["Retry-After"] then
    counts.refused = counts.refused + 1
  else
    counts.errors = counts.errors + 1
  end
end
