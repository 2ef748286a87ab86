-- Put before every script. Only the head is declared as a key: which boards are
-- cached is known only once it is read, and they are all in its Cluster slot.
local HEAD = KEYS[1]
local PREFIX = string.sub(HEAD, 1, -#'head' - 1)

-- A partition stays cached for LIFETIME_MS after it is filled, and a deep one for
-- DEEP_LIFETIME_MS after it was last read. Redis frees an expired key in the
-- foreground, so a deep board outlives its head by GRACE_MS, in which some
-- instance unlinks it. Lifetimes are renewed at most once in RENEWAL_MS.
local LIFETIME_MS, DEEP_LIFETIME_MS, GRACE_MS, RENEWAL_MS = 600000, 3600000, 86400000, 60000

local DEEP = redis.call('HGET', HEAD, 'deep') == 'true'

local TIME = redis.call('TIME')
local NOW = TIME[1] .. string.format('%03d', math.floor(TIME[2] / 1000))

-- prefix_of returns the part of a member that comes before the user's id; see members.go.
local PLAIN_BYTES = 24
local function prefix_of(member)
  local is_plain = not string.find(member, '\0', PLAIN_BYTES + 1, true)
  return is_plain and string.sub(member, 1, PLAIN_BYTES) or string.match(member, '^.*%z')
end

-- head returns Redis's time in ms, and the fields lease, version, contest and checked.
local function head()
  local f = redis.call('HMGET', HEAD, 'lease', 'version', 'contest', 'checked')
  return { NOW, f[1] or '', f[2] or '', f[3] or '', f[4] or '' }
end

-- MAX_FIELDS bounds the head, and so the boards that one script may have to visit.
-- A reader can make up any number of divisions, periods and tasks, all of them empty.
-- An empty board is therefore cached only while the head has few fields, which
-- leaves the rest for boards with entries.
local MAX_FIELDS, MAX_FIELDS_FOR_EMPTY = 1000, 100

-- has_room reports whether the head can list one more board. There is always room for the
-- overall board of a view, which has no period, division or task.
local function has_room(name, empty)
  local limit = empty and MAX_FIELDS_FOR_EMPTY or MAX_FIELDS
  return string.find(name, '^%a+||$') ~= nil or redis.call('HLEN', HEAD) <= limit
end

-- open returns a board: the names of its keys and, unless one of them was
-- evicted, its state. The package's comment explains the fields.
local function open(name)
  local b = { field = 'board:' .. name, zset = PREFIX .. 'board:' .. name, users = PREFIX .. 'users:' .. name }
  local text = redis.call('HGET', HEAD, b.field)
  local state = text and cjson.decode(text)
  if state and redis.call('ZCARD', b.zset) == state.held
    and (not DEEP or redis.call('HLEN', b.users) == state.held) then
    b.state = state
  end
  return b
end

-- current reports whether a board shows the head's version.
local function current(b)
  return b.state ~= nil and b.state.total ~= nil
end

local function expire(b)
  local at = string.format('%d', redis.call('PEXPIRETIME', HEAD) + (DEEP and GRACE_MS or 0))
  redis.call('PEXPIREAT', b.zset, at)
  redis.call('PEXPIREAT', b.users, at)
end

local function save(b, state)
  state.held, state.read = redis.call('ZCARD', b.zset), b.state and b.state.read or NOW
  b.state = state
  redis.call('HSET', HEAD, b.field, cjson.encode(state))
  expire(b)
end

-- touch notes that a deep board is still wanted.
local function touch(b)
  if DEEP and b.state and NOW - b.state.read > RENEWAL_MS then
    b.state.read = NOW
    save(b, b.state)
  end
end

local function drop_board(b)
  b.state = nil
  redis.call('HDEL', HEAD, b.field)
  redis.call('UNLINK', b.zset, b.users)
end

local function each_board(visit)
  for _, field in ipairs(redis.call('HKEYS', HEAD)) do
    if string.sub(field, 1, #'board:') == 'board:' then
      visit(open(string.sub(field, #'board:' + 1)))
    end
  end
end

local function drop_partition()
  each_board(drop_board)
  redis.call('UNLINK', HEAD)
end

-- retire stops serving a board. A shallow one is dropped. A deep one is costly to
-- copy again, so it is kept with its trail: the log position (ranking.Mark) that it
-- was read at, and how many events before that position it has yet to catch up with.
local function retire(b)
  if not DEEP or not b.state then
    drop_board(b)
  elseif current(b) then
    save(b, { trail = redis.call('HGET', HEAD, 'mark') .. ' 0', whole = b.state.held == tonumber(b.state.total) })
  end
end

-- retire_partition forgets the version and the lease, so any fill under way is refused.
local function retire_partition()
  if not DEEP then
    drop_partition()
  elseif redis.call('HDEL', HEAD, 'version', 'lease') > 0 then
    each_board(retire)
  end
end

-- keep_alive starts a deep partition's lifetime again, and drops the boards that
-- nobody reads. An empty one goes sooner, since a reader can make up its name.
local function keep_alive()
  if DEEP and redis.call('PTTL', HEAD) < DEEP_LIFETIME_MS - RENEWAL_MS then
    redis.call('PEXPIRE', HEAD, DEEP_LIFETIME_MS)
    each_board(function(b)
      if b.state and NOW - b.state.read < (b.state.held > 0 and DEEP_LIFETIME_MS or LIFETIME_MS) then
        expire(b)
      else
        drop_board(b)
      end
    end)
  end
end

