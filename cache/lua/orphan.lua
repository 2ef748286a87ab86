-- Deletes a board's keys unless the head lists them. Given an erased user, it also
-- drops a board that is being filled if it holds that user, and else revokes its claim.
local b, erased = open(ARGV[1]), ARGV[2]

if not b.state or erased ~= '' and not current(b) and redis.call('HEXISTS', b.users, erased) == 1 then
  drop_board(b)
elseif erased ~= '' and b.state.claim then
  b.state.claim = nil -- its holder may have read the user a moment ago
  save(b, b.state)
end
return {}
