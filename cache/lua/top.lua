-- Returns the head and, if the board is cached, its total and then each member
-- and score, best first.
local field, key = board(ARGV[1])

local reply = head()
local total = total_of(field, key)
if total then
  reply[#reply + 1] = total
  for _, value in ipairs(redis.call('ZRANGE', key, 0, -1, 'REV', 'WITHSCORES')) do
    reply[#reply + 1] = value
  end
end
return reply
