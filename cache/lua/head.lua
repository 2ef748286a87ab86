-- Returns the head. If the partition is not cached, readers share one lease,
-- which the next write deletes.
local new_lease = ARGV[1]
local LEASE_MS = 5000

local reply = head()
if reply[2] == '' and reply[3] == '' then
  redis.call('HSET', HEAD, 'lease', new_lease)
  redis.call('PEXPIRE', HEAD, LEASE_MS, 'NX')
  reply[2] = new_lease
end
return reply
