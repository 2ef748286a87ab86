-- Applies one commit. ARGV goes on, for each board, with its name, its new
-- total, how many entries were removed and how many added, then the member of
-- each removed one, and then the score and member of each added one.
local from, to, contest, size, _, mark = unpack(ARGV, 1, 6)

local cached = redis.call('HMGET', HEAD, 'version', 'size')
if cached[1] == to then
  return {} -- a repeat, or a reader filled from this very commit
elseif cached[2] ~= size then
  drop_partition()
  return {}
elseif cached[1] ~= from then
  retire_partition()
  return {}
end

-- When a cached user falls out of the top, only the database knows who is next, so the
-- board is retired. A deep board may first shrink by a tenth, since a refill costs more.
local function is_short(b)
  return b.state.held < math.min(tonumber(b.state.total), tonumber(size)) * (DEEP and 0.9 or 1)
end

local changed, i = {}, 7
while i <= #ARGV do
  local name, first_added = ARGV[i], i + 4 + ARGV[i + 2]
  local b, next_board = open(name), first_added + 2 * ARGV[i + 3]
  if current(b) then
    local whole = b.state.held == tonumber(b.state.total)
    replace(b, whole, { unpack(ARGV, i + 4, first_added - 1) }, first_added, next_board - 1)
    save(b, { total = ARGV[i + 1] })
    changed[name] = b
  elseif not b.state then
    drop_board(b)
  end
  i = next_board
end

redis.call('HSET', HEAD, 'version', to, 'contest', contest, 'mark', mark)
for _, b in pairs(changed) do
  if is_short(b) then
    retire(b)
  end
end
return {}
