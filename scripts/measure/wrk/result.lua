-- Gives every script its thread_number, and ends its run with one line of JSON, which
-- is a sample (report_samples.go). A script may count some of that line's fields itself,
-- in the table counts. If it judges the replies, counts.errors is the number that were wrong.
--
-- Both names are global, because that is how wrk passes values between threads.
counts = {}
local threads = {}

function setup(thread)
  table.insert(threads, thread)
  thread:set("thread_number", #threads)
end

function done(summary, latency)
  local fields, e = {}, summary.errors
  for _, thread in ipairs(threads) do
    for name, count in pairs(thread:get("counts")) do
      fields[name] = (fields[name] or 0) + count
    end
  end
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
