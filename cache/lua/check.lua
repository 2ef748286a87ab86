-- Tries every command that the other scripts call, on keys that no partition can
-- have, and leaves none behind. It does not begin with shared.lua, which would
-- stop at the first command that is refused.
local hash = KEYS[1]
local zset = string.sub(hash, 1, -#'head' - 1) .. 'board:live||'

-- HSET is first, because a full Redis refuses only a script's first write.
local calls = {
  { 'HSET', hash, 'f', '1' }, { 'PEXPIRE', hash, 1000, 'NX' }, { 'PTTL', hash }, { 'PEXPIRETIME', hash },
  { 'HGET', hash, 'f' }, { 'HMGET', hash, 'f' }, { 'HEXISTS', hash, 'f' }, { 'HKEYS', hash }, { 'HLEN', hash },
  { 'HDEL', hash, 'f' }, { 'TIME' },
  { 'ZADD', zset, 1, 'm' }, { 'ZCARD', zset }, { 'ZRANGE', zset, 0, 0, 'REV' }, { 'ZRANK', zset, 'm' },
  { 'ZREVRANK', zset, 'm' }, { 'ZREM', zset, 'm' }, { 'ZREMRANGEBYRANK', zset, 0, 0 }, { 'PEXPIREAT', zset, 1 },
  { 'UNLINK', hash, zset },
}

-- A command that is denied or unknown gives ERR or NOPERM. Any other error, such
-- as OOM or READONLY, tells of a state that may pass.
local refused, refusal, other = {}, nil, nil
for _, call in ipairs(calls) do
  local reply = redis.pcall(unpack(call))
  local err = type(reply) == 'table' and reply.err
  if err and (string.find(err, '^ERR ') or string.find(err, '^NOPERM ')) then
    refused[#refused + 1], refusal = call[1], refusal or err
  elseif err then
    other = other or err
  end
end
if refusal then
  return redis.error_reply(refusal .. ' (refused: ' .. table.concat(refused, ', ') .. ')')
end
return other and redis.error_reply(other) or {}
