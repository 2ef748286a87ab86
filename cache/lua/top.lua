-- Returns the head and, if the board is cached, its total and then each member
-- and score, best first. Of a deep board it lists deep_count at most. If the board
-- is not cached and a fill would be refused, the word full follows the head.
local b, deep_count = open(ARGV[1]), ARGV[2]

touch(b)
local reply = head()
if current(b) then
  reply[#reply + 1] = b.state.total
  for _, value in ipairs(redis.call('ZRANGE', b.zset, 0, DEEP and deep_count - 1 or -1, 'REV', 'WITHSCORES')) do
    reply[#reply + 1] = value
  end
elseif not DEEP and not has_room(ARGV[1], false) then
  reply[#reply + 1] = 'full'
end
return reply
