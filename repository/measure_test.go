package repository

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// benchmarkEachDB runs a benchmark on a new MySQL database and on a new SQLite file.
func benchmarkEachDB(b *testing.B, name string, benchmark func(*testing.B, *DB)) {
	b.Run("mysql/"+name, func(b *testing.B) { benchmark(b, newOwnMySQL(b)) })
	b.Run("sqlite/"+name, func(b *testing.B) { benchmark(b, newSQLite(b)) })
}

// measure times work, which must do b.N operations on db. On Linux it also
// reports the CPU time of this process and of a local MySQL server, which other
// load on the machine disturbs much less than it does the wall time.
func measure(b *testing.B, db *DB, work func()) {
	pids := map[string]string{"go-cpu-ns/op": "self"}
	if _, isMySQL := db.dialect.(mysqlDialect); isMySQL {
		var pidFile string
		require.NoError(b, db.reads.Raw("SELECT @@pid_file").Scan(&pidFile).Error)
		if pid, err := os.ReadFile(pidFile); err == nil {
			pids["mysql-cpu-ns/op"] = strings.TrimSpace(string(pid))
		}
	}
	before := map[string]time.Duration{}
	for unit, pid := range pids {
		before[unit] = cpuTime(pid)
	}
	b.ReportAllocs()
	b.ResetTimer()
	work()
	b.StopTimer()
	for unit, pid := range pids {
		if after := cpuTime(pid); after > 0 {
			b.ReportMetric(float64(after-before[unit])/float64(b.N), unit)
		}
	}
}

// cpuTime returns the user and system time of a process, or zero where there is no /proc.
func cpuTime(pid string) time.Duration {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return 0
	}
	const tick = 10 * time.Millisecond
	_, afterName, _ := strings.Cut(string(stat), ") ")
	fields := strings.Fields(afterName)
	user, _ := strconv.Atoi(fields[11])
	system, _ := strconv.Atoi(fields[12])
	return time.Duration(user+system) * tick
}
