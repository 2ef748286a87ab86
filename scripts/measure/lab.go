package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/servers"
)

// A lab is what every measurement has: private stores, and a folder for its
// report and logs.
type lab struct {
	stores
	users    int // in the contest, unless a measurement has sizes of its own
	out      string
	report   *os.File
	notes    []string // for the section Setting, which ends the report
	misses   []string // the limits that were missed, which fail the command at its end
	cpuSince cpuTicks
}

// setUp makes a lab, and returns the current build on it. The report is
// printed at the exit, even if it is incomplete.
func setUp(name, reportFile string) build {
	l := &lab{users: envCount("USERS", 100_000), out: filepath.Join(envText("RESULTS", "results"), name)}
	check(os.RemoveAll(l.out))
	check(os.MkdirAll(l.out, 0o755))
	l.report = l.appendTo(reportFile)
	atExit(func() {
		text, _ := os.ReadFile(l.report.Name())
		fmt.Print(string(text))
		say("The report and the logs are in %s", l.out)
	})

	dir := os.Getenv("DATA")
	if dir == "" {
		// The temporary folder may be in memory, where a flush would be free.
		dir = filepath.Join(".local", name)
		check(os.RemoveAll(dir))
		atExit(func() { _ = os.RemoveAll(dir) })
	}
	l.stores, l.cpuSince = startStores(dir, 0, 0), readCPUTicks()
	return build{lab: l, program: currentProgram}.on("leaderboard")
}

// appendTo opens a file of the results.
func (l *lab) appendTo(name string) *os.File {
	return must(os.OpenFile(filepath.Join(l.out, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644))
}

// printf adds a line to the report.
func (l *lab) printf(format string, args ...any) { must(fmt.Fprintf(l.report, format+"\n", args...)) }

// table begins a table in the report, whose headings are separated by " | ".
func (l *lab) table(headings string) { l.printf("\n%s", tableHeader(headings)) }

// publish adds a section with a chart to the report. It saves the chart and the
// samples in files whose names begin with prefix.
func (l *lab) publish(prefix, title, text, chart string, samples sampleSet) {
	l.printf("# %s\n\n%s\n![%[1]s](%[3]schart.svg)\n", title, text, prefix)
	check(os.WriteFile(filepath.Join(l.out, prefix+"chart.svg"), []byte(chart), 0o644))
	l.saveSamples(prefix+"samples.jsonl", samples)
}

func (l *lab) saveSamples(name string, samples sampleSet) {
	file := l.appendTo(name)
	for _, s := range samples {
		check(json.NewEncoder(file).Encode(s))
	}
	check(file.Close())
}

func (l *lab) note(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

// expect is like require, but lets the measurement finish before it fails.
func (l *lab) expect(ok bool, format string, args ...any) {
	if !ok {
		l.misses = append(l.misses, fmt.Sprintf(format, args...))
	}
}

// finish ends the report with what a reader needs in order to repeat the run.
func (l *lab) finish() {
	l.printf("\n## Setting\n")
	l.printf("- %d cores (%s, %s/%s), shared by the load generator and all servers",
		runtime.NumCPU(), cpuModel(), runtime.GOOS, runtime.GOARCH)
	l.printf("- %s", output(exec.Command(currentProgram, "version")))
	mysqlVersion := submatch(` Ver (\S+)`, must(servers.FindMysqld()).Version)
	l.printf("- MySQL %s: buffer pool %s, redo log %s, log writer threads %s, both logs flushed at every commit",
		mysqlVersion, l.tuning.BufferPool, l.tuning.RedoLog, l.tuning.LogThreads)
	l.printf("- Redis %s", submatch(` v=(\S+)`, output(exec.Command(servers.RedisProgram, "--version"))))
	if now := readCPUTicks(); now.all > l.cpuSince.all {
		stolen := (now.stolen - l.cpuSince.stolen) / (now.all - l.cpuSince.all)
		l.printf("- %.0f%% of the CPU time went to other virtual machines (steal)", 100*stolen)
	}
	for _, note := range l.notes {
		l.printf("- %s", note)
	}
	require(len(l.misses) == 0, "%s", strings.Join(l.misses, "; "))
}

// submatch returns the first group of a pattern's first match, or "".
func submatch(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// proc returns a file of /proc, or "" on a system that has none.
func proc(name string) string {
	text, _ := os.ReadFile("/proc/" + name)
	return string(text)
}

func cpuModel() string {
	if runtime.GOOS == "darwin" {
		return output(exec.Command("sysctl", "-n", "machdep.cpu.brand_string"))
	}
	return cmp.Or(submatch(`model name\s*: (.*)`, proc("cpuinfo")), "unknown model")
}

// cpuTicks is all the CPU time since boot, and the part of it that a virtual
// machine's host gave to others.
type cpuTicks struct{ all, stolen float64 }

func readCPUTicks() (ticks cpuTicks) {
	// The eighth figure, which this loop reads last, is the stolen time.
	for _, figure := range strings.Fields(submatch(`^cpu +((?:\d+ ){8})`, proc("stat"))) {
		ticks.stolen = must(strconv.ParseFloat(figure, 64))
		ticks.all += ticks.stolen
	}
	return ticks
}
