-- Records the time of a check if the head has the database's version, and retires the partition if not.
local version, checked = ARGV[1], ARGV[2]

local cached = redis.call('HGET', HEAD, 'version')
if cached == version then
  redis.call('HSET', HEAD, 'checked', checked)
  keep_alive()
  return { 'confirmed' }
elseif cached then
  retire_partition()
end
return {}
