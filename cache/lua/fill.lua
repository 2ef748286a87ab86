-- Stores the top of one board. ARGV goes on with each score and member.
local lease, checked, version, contest, size, lifetime_ms, max_boards, name, total = unpack(ARGV, 1, 9)
local field, key = board(name)

-- The race: a reader takes its snapshot, a writer commits and updates the
-- cache, and only then the reader arrives here. That writer has either moved
-- the version on or deleted the lease.
local cached = redis.call('HMGET', HEAD, 'version', 'lease')
if cached[2] == lease then
  redis.call('HDEL', HEAD, 'lease')
  redis.call('HSET', HEAD, 'version', version, 'contest', contest, 'size', size, 'checked', checked)
  redis.call('PEXPIRE', HEAD, lifetime_ms)
elseif cached[1] ~= version or redis.call('HLEN', HEAD) > tonumber(max_boards) then
  return {}
end

redis.call('UNLINK', key)
for i = 10, #ARGV, 2 do
  redis.call('ZADD', key, ARGV[i], ARGV[i + 1])
end
expire_with_head(key)
redis.call('HSET', HEAD, field, total)
return {}
