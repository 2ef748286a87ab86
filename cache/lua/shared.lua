-- Put before every script. Only the head is declared as a key: which boards are
-- cached is known only once it is read, and they are all in its Cluster slot.
local HEAD = KEYS[1]
local PREFIX = string.sub(HEAD, 1, -#'head' - 1)

-- board returns the field of a board in the head, and the key of its ZSet.
local function board(name)
  return 'board:' .. name, PREFIX .. 'board:' .. name
end

-- head returns Redis's time in ms, the lease, version, contest and checked.
local function head()
  local time = redis.call('TIME')
  local f = redis.call('HMGET', HEAD, 'lease', 'version', 'contest', 'checked')
  local now = time[1] .. string.format('%03d', math.floor(time[2] / 1000))
  return { now, f[1] or '', f[2] or '', f[3] or '', f[4] or '' }
end

-- total_of returns the total of a board, or nil unless its ZSet is all there.
local function total_of(field, key)
  local f = redis.call('HMGET', HEAD, field, 'size')
  if f[1] and redis.call('ZCARD', key) == math.min(tonumber(f[1]), tonumber(f[2])) then
    return f[1]
  end
end

local function expire_with_head(key)
  redis.call('PEXPIREAT', key, redis.call('PEXPIRETIME', HEAD))
end

local function drop_board(field, key)
  redis.call('HDEL', HEAD, field)
  redis.call('UNLINK', key)
end

local function drop_contest()
  for _, field in ipairs(redis.call('HKEYS', HEAD)) do
    if string.sub(field, 1, #'board:') == 'board:' then
      redis.call('UNLINK', PREFIX .. field)
    end
  end
  redis.call('UNLINK', HEAD)
end

