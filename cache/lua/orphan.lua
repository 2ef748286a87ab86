-- Deletes a board's ZSet unless the head lists it.
local field, key = board(ARGV[1])

if redis.call('HEXISTS', HEAD, field) == 0 then
  drop_board(field, key)
end
return {}
