-- Deletes a board's keys unless the head lists them. If a user was erased, it
-- also sees to it that a board which is being filled neither has nor gets them.
local b, erased = open(ARGV[1]), ARGV[2]

if not b.state or erased ~= '' and not current(b) and redis.call('HEXISTS', b.users, erased) == 1 then
  drop_board(b)
elseif erased ~= '' and b.state.claim then
  b.state.claim = nil -- its holder may have read the user a moment ago
  save(b, b.state)
end
return {}
