-- Turns a URL that holds a range, such as /u{1..500}, into a function that
-- returns a GET with a random number of that range in its place. The request is
-- formatted once, because wrk shares the cores with the servers.

return function()
  local head, lowest, highest, tail = wrk.format():match("^(.-){(%d+)%.%.(%d+)}(.*)$")
  if not head then
    return nil -- The URL has no range.
  end
  lowest, highest = tonumber(lowest), tonumber(highest)
  return function()
    return head .. math.random(lowest, highest) .. tail
  end
end
