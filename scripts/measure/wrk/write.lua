-- Posts scores for random seeded users, each with an event_id of its own.

require("result")
local scores = require("scores")

counts = { errors = 0 }

function init()
  math.randomseed(os.time() + thread_number)
  scores.init(thread_number)
end

function request()
  return (scores.next())
end

function response(status, _, body)
  if not scores.counted(status, body) then
    counts.errors = counts.errors + 1
  end
end
