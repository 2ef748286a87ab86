-- Put before the scripts that change a ZSet. A member is a prefix and then a
-- user id, and a deep board's hash leads from each user to their prefix.

local function call_with(command, key, values)
  return #values > 0 and redis.call(command, key, unpack(values)) or {}
end

local function user_of(member)
  return string.sub(member, #prefix_of(member) + 1)
end

local function forget_users(b, members)
  local users = {}
  for i = 1, DEEP and #members or 0 do
    users[i] = user_of(members[i])
  end
  call_with('HDEL', b.users, users)
end

local function remove(b, members)
  call_with('ZREM', b.zset, members)
  forget_users(b, members)
end

-- add stores the pairs of score and member in ARGV[first..last] that have at
-- least the score floor. Their users must not be on the board.
local function add(b, first, last, floor)
  local scored, prefixes = {}, {}
  for i = first, last, 2 do
    if tonumber(ARGV[i]) >= floor then
      local n = #scored
      scored[n + 1], scored[n + 2] = ARGV[i], ARGV[i + 1]
      if DEEP then
        prefixes[n + 1], prefixes[n + 2] = user_of(ARGV[i + 1]), prefix_of(ARGV[i + 1])
      end
    end
  end
  call_with('ZADD', b.zset, scored)
  call_with('HSET', b.users, prefixes)
end

-- trim removes the count lowest members, and reports whether it removed any.
local function trim(b, count)
  if count > 0 then
    forget_users(b, DEEP and redis.call('ZRANGE', b.zset, 0, count - 1) or {})
    redis.call('ZREMRANGEBYRANK', b.zset, 0, count - 1)
  end
  return count > 0
end

-- replace removes members, adds the pairs in ARGV[first..last] and trims the
-- board to the cache's size. It reports whether the whole board is still held.
--
-- Unless the whole board is held, an uncached user may come right after the last
-- place, so no entry may be added below it. A temporary member, the fence, marks that
-- place: a bare prefix sorts just under the member that begins with it.
local function replace(b, whole, members, first, last)
  local lowest = whole and {} or redis.call('ZRANGE', b.zset, 0, 0, 'WITHSCORES')
  remove(b, members)
  if whole then
    add(b, first, last, -math.huge)
  elseif lowest[1] then
    local fence = prefix_of(lowest[1])
    redis.call('ZADD', b.zset, lowest[2], fence)
    add(b, first, last, tonumber(lowest[2]))
    trim(b, redis.call('ZRANK', b.zset, fence) + 1)
  end
  return not trim(b, redis.call('ZCARD', b.zset) - redis.call('HGET', HEAD, 'size')) and whole
end

-- adopt reports whether the head has the version that a reader saw, and gives
-- it that version if the reader's lease stands. It takes ARGV[1..7].
--
-- The race: a reader takes its snapshot, a writer commits and updates the
-- cache, and only then the reader arrives here. That writer has either moved
-- the version on or deleted the lease.
local function adopt()
  local lease, checked, version, contest, size, deep, mark = unpack(ARGV, 1, 7)
  local cached = redis.call('HMGET', HEAD, 'version', 'lease', 'size')
  if cached[2] ~= lease then
    return cached[1] == version
  end
  if cached[3] ~= size then
    drop_partition()
  end
  redis.call('HDEL', HEAD, 'lease')
  redis.call('HSET', HEAD, 'version', version, 'contest', contest,
    'size', size, 'deep', deep, 'mark', mark, 'checked', checked)
  DEEP = deep == 'true'
  if DEEP then
    keep_alive()
  else
    redis.call('PEXPIRE', HEAD, LIFETIME_MS)
  end
  return true
end

-- save_progress saves a deep board that is being filled, and returns its progress:
-- its trail (see retire in shared.lua), whether it is whole, how many entries it
-- holds and the lowest of those.
local function save_progress(b, trail, whole, claim)
  save(b, { trail = trail, whole = whole, claim = claim, heard = NOW })
  return { trail, tostring(whole), tostring(b.state.held), unpack(redis.call('ZRANGE', b.zset, 0, 0, 'WITHSCORES')) }
end

