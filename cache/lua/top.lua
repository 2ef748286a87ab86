-- Returns the head and, if the board is cached, its total and then each member
-- and score, best first. Of a deep board it lists only so many.
local b, deep_count = open(ARGV[1]), ARGV[2]

touch(b)
local reply = head()
if current(b) then
  reply[#reply + 1] = b.state.total
  for _, value in ipairs(redis.call('ZRANGE', b.zset, 0, DEEP and deep_count - 1 or -1, 'REV', 'WITHSCORES')) do
    reply[#reply + 1] = value
  end
end
return reply
