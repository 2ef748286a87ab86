-- Lets one instance fill a deep board, and returns its progress. It returns
-- nothing if the board needs no filling, or is another's to fill. A board that
-- is not there is begun only if begin is true.
local name, claim, begin = ARGV[1], ARGV[2], ARGV[3] == 'true'
local b = open(name)
local PATIENCE_MS = 2000 -- after this long without a step, another instance may take over

if not DEEP or current(b) or not b.state and not (begin and has_room(name, false)) then
  return {}
elseif not b.state then
  drop_board(b)
  b.state = { trail = '', whole = false }
elseif b.state.claim and math.abs(NOW - b.state.heard) < PATIENCE_MS then
  return {}
end
return save_progress(b, b.state.trail, b.state.whole, claim)
