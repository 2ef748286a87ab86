package main

import "os"

// A drill breaks or overloads the service and reports how it held up. It fails
// if the service does not keep its promise. All drills share one instance, and
// start their own where they need a fresh peak of memory.
type drill struct {
	name string
	run  func(b build, shared instance)
}

var drills = []drill{
	{"mend", drillMend},
	{"restore", drillRestore},
	{"hang", drillHang},
	{"overload", drillOverload},
	{"contests", drillContests},
	{"stall", drillStall},
	{"bot", drillBot},
	{"pause", drillPause},
	{"friends", drillFriends},
	{"series", drillSeries},
	{"points", drillPoints},
	{"pasts", drillPasts},
	{"lists", drillTaskLists},
	{"streams", drillLongStreams},
	{"fill", drillFill},
	{"crowd", drillCrowd},
	{"hide", drillHide},
	{"thaw", drillThaw},
	{"seals", drillDueSeals},
	{"soak", drillSoak},
}

func runDrills() {
	picked := pick(drills, func(d drill) string { return d.name })
	b := setUpCurrentOrBase("drills")
	shared := b.serve("service")
	for _, d := range picked {
		say("The drill %s", d.name)
		b.printf("\n## %s", d.name)
		d.run(b, shared)
	}
	b.finish()
}

// setUpCurrentOrBase returns the current build, or in its place the one that BASE names.
func setUpCurrentOrBase(name string) build {
	base := os.Getenv("BASE")
	if base == "" {
		return setUp(name, "report.md")
	}
	program := findProgram(base)
	b := setUp(name+"-base", "report.md").base(program)
	b.note("This ran on %s instead: %s", base, output(b.command("version")))
	return b
}
