-- Stamps the head if it has the database's version, and retires it if not.
local version, checked = ARGV[1], ARGV[2]

local cached = redis.call('HGET', HEAD, 'version')
if cached == version then
  redis.call('HSET', HEAD, 'checked', checked)
  keep_alive()
  return { 'confirmed' }
elseif cached then
  retire_contest()
end
return {}
