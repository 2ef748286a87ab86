-- Applies one commit. ARGV goes on, for each board, with its name, its new
-- total, how many entries were removed and how many added, and then the score
-- and member of each of those.
local from, to, contest, size = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
local TIEBREAK_BYTES = 24

local cached = redis.call('HMGET', HEAD, 'version', 'size')
if cached[1] == to then
  return {} -- a repeat, or a reader filled from this very commit
elseif cached[1] ~= from or tonumber(cached[2]) ~= size then
  drop_contest()
  return {}
end

local function apply(name, total, first_removed, first_added, last)
  local field, key = board(name)
  local old_total = total_of(field, key)
  if not old_total or size == 0 then
    return drop_board(field, key)
  end

  -- Unless the whole board is cached, nothing is known of what follows the last
  -- place, so no entry may be admitted below it. A fence marks that place: a
  -- bare tiebreak sorts just under the member that begins with it.
  local floor, fence = -math.huge, nil
  if tonumber(old_total) > size then
    local lowest = redis.call('ZRANGE', key, 0, 0, 'WITHSCORES')
    floor, fence = tonumber(lowest[2]), string.sub(lowest[1], 1, TIEBREAK_BYTES)
    redis.call('ZADD', key, lowest[2], fence)
  end
  for i = first_removed, last, 2 do
    if tonumber(ARGV[i]) >= floor then
      if i < first_added then
        redis.call('ZREM', key, ARGV[i + 1])
      else
        redis.call('ZADD', key, ARGV[i], ARGV[i + 1])
      end
    end
  end
  if fence then
    redis.call('ZREMRANGEBYRANK', key, 0, redis.call('ZRANK', key, fence))
  end
  redis.call('ZREMRANGEBYRANK', key, 0, -size - 1)

  -- A leader who fell leaves a hole that only the database can fill.
  if redis.call('ZCARD', key) < math.min(tonumber(total), size) then
    return drop_board(field, key)
  end
  expire_with_head(key)
  redis.call('HSET', HEAD, field, total)
end

local i = 5
while i <= #ARGV do
  local first_removed = i + 4
  local first_added = first_removed + 2 * ARGV[i + 2]
  local next_board = first_added + 2 * ARGV[i + 3]
  apply(ARGV[i], ARGV[i + 1], first_removed, first_added, next_board - 1)
  i = next_board
end
redis.call('HSET', HEAD, 'version', to, 'contest', contest)
return {}
