-- Stores the top of one board. ARGV has what adopt takes, then the board's name
-- and total, and then each score and member.
local name, total, first = ARGV[8], ARGV[9], 10

if not adopt() or not has_room(name, total == '0') then
  return {}
elseif DEEP and (#ARGV - first + 1) / 2 < tonumber(total) then
  return {} -- too large for one script; see advance.lua
end

local b = open(name)
drop_board(b)
add(b, first, #ARGV, -math.huge)
save(b, { total = total })
return {}
