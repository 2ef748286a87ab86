-- Returns the head and, if the deep board is cached, its total, how many it
-- holds, and a run for each lookup.
--
-- A lookup is four arguments: the kind of its anchor, the anchor, and how many
-- entries to list above it and from it on. A run is its length (-1 if the board
-- does not reach so far), its position, the number of entries before its first
-- tie, and then each member and score. A lookup of no entries gets only a position.
local b, unshared_bytes = open(ARGV[1]), tonumber(ARGV[2])

touch(b)
local reply = head()
if not DEEP or not b.state then
  return reply
elseif not current(b) then
  reply[#reply + 1] = 'filling'
  return reply
end
local held, total = b.state.held, tonumber(b.state.total)

-- count_above counts the members above a key. Redis cannot count by score and member
-- at once, so a temporary member, the fence, is added at that key and ranked.
local function count_above(score, fence)
  redis.call('ZADD', b.zset, score, fence)
  local count = redis.call('ZREVRANK', b.zset, fence)
  redis.call('ZREM', b.zset, fence)
  return count
end

-- above_tie returns a fence that sorts just above every member that ties with this one.
local function above_tie(member)
  local length = #prefix_of(member)
  local tail = length > PLAIN_BYTES and unshared_bytes + 1 or unshared_bytes -- with the zero that ends a long prefix
  return string.sub(member, 1, length - tail) .. string.rep('\255', tail)
end

local function locate(kind, anchor)
  if kind == 'user' then
    local prefix = redis.call('HGET', b.users, anchor)
    return prefix and redis.call('ZREVRANK', b.zset, prefix .. anchor)
  elseif kind == 'after' then -- a score and a prefix
    return count_above(string.match(anchor, '^(%S+) (.*)$'))
  end
  return tonumber(anchor)
end

local function put(length, position, before_tie, values)
  local n = #reply
  reply[n + 1], reply[n + 2], reply[n + 3] = tostring(length), tostring(position), tostring(before_tie)
  for i = 1, #values do
    reply[n + 3 + i] = values[i]
  end
end

reply[#reply + 1], reply[#reply + 2] = b.state.total, tostring(held)
for i = 3, #ARGV, 4 do
  local anchor, above, limit = locate(ARGV[i], ARGV[i + 1]), tonumber(ARGV[i + 2]), tonumber(ARGV[i + 3])
  local position = anchor and math.max(anchor - above, 0)
  local stop = anchor and math.min(anchor + limit, total) or total
  if stop > held or anchor == held and held < total then
    put(-1, 0, 0, {})
  elseif anchor and above + limit == 0 then
    put(0, position, 0, {})
  elseif not anchor or position >= total then
    put(0, 0, 0, {})
  else
    local values, before_tie = redis.call('ZRANGE', b.zset, position, stop - 1, 'REV', 'WITHSCORES'), position
    if unshared_bytes > 0 and position > 0 then
      before_tie = count_above(values[2], above_tie(values[1]))
    end
    put(#values / 2, position, before_tie, values)
  end
end
return reply
