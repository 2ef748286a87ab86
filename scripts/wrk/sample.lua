-- Ends a run of wrk: appends its result to the file SAMPLES as one line for
-- scripts/report, and fails if any request did.

local sample = {}

-- record takes the arguments of wrk's done hook, and the number of replies
-- that the script itself found wrong.
function sample.record(summary, latency, wrong)
  local e = summary.errors
  local errors = e.connect + e.read + e.write + e.timeout + math.max(e.status, wrong)

  local file = assert(io.open(os.getenv("SAMPLES"), "a"))
  file:write(string.format(
    '{"operation":"%s","users":%d,"connections":%d,"requests":%d,"seconds":%f,"errors":%d,"p50_ms":%f,"p95_ms":%f,"p99_ms":%f,"max_ms":%f}\n',
    os.getenv("OPERATION"), os.getenv("USERS"), os.getenv("CONNECTIONS"),
    summary.requests, summary.duration / 1e6, errors,
    latency:percentile(50) / 1e3, latency:percentile(95) / 1e3, latency:percentile(99) / 1e3, latency.max / 1e3))
  file:close()

  if errors > 0 or summary.requests == 0 then
    os.exit(1)
  end
end

return sample
