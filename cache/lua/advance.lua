-- Takes one step in filling a deep board, and returns its progress: nothing if
-- the claim is lost, or if the board is now current. ARGV has what adopt takes,
-- the arguments below, then the users whose entries the step replaces, and then
-- the score and member of each entry.
local name, claim, next_claim, kind, trail, total, user_count = unpack(ARGV, 8, 14)
local first_user, first_added = 15, 15 + user_count

keep_alive()

-- Each step gets a new claim. So a step cannot land on a board that was dropped
-- since the step was read, or that a failover has set back to an earlier step.
local b = open(name)
if not b.state or b.state.claim ~= claim then
  return {}
elseif kind == 'abandon' or total == '0' and not has_room(name, true) then
  drop_board(b)
  return {}
end
touch(b)

local users, members = { unpack(ARGV, first_user, first_added - 1) }, {}
for i, prefix in ipairs(call_with('HMGET', b.users, users)) do
  members[#members + 1] = prefix and prefix .. users[i] or nil
end

local whole = kind == 'complete'
if kind == 'extend' or kind == 'complete' then
  remove(b, members)
  add(b, first_added, #ARGV, -math.huge)
else
  whole = replace(b, b.state.whole, members, first_added, #ARGV)
end

if kind == 'finish' and redis.call('HGET', HEAD, 'size') == ARGV[5] and adopt() then
  save(b, { total = total })
  return {}
end
return save_progress(b, trail, whole, next_claim)
