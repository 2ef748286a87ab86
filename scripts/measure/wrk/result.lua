-- Ends a run of wrk with one line of JSON, which is a report.Sample. It takes the
-- arguments of wrk's done hook, and the fields that a script counted itself.
-- Where a script judged the replies, `errors` is the number that were wrong.

return function(summary, latency, fields)
  local e = summary.errors
  fields.errors = (fields.errors or e.status) + e.connect + e.read + e.write + e.timeout
  fields.requests = fields.requests or summary.requests
  fields.seconds = fields.seconds or summary.duration / 1e6
  fields.max_ms = latency.max / 1e3
  for _, p in ipairs({ 50, 95, 99 }) do
    fields["p" .. p .. "_ms"] = latency:percentile(p) / 1e3
  end
  local members = {}
  for name, value in pairs(fields) do
    table.insert(members, string.format('"%s":%.14g', name, value))
  end
  print("{" .. table.concat(members, ",") .. "}")
end
