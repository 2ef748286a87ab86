-- Stamps the head if it has the database's version, and drops it if not.
local version, checked = ARGV[1], ARGV[2]

local cached = redis.call('HGET', HEAD, 'version')
if cached == version then
  redis.call('HSET', HEAD, 'checked', checked)
  return { 'confirmed' }
elseif cached then
  drop_contest()
end
return {}
