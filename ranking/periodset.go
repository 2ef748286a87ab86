package ranking

import (
	"maps"
	"slices"
)

// A periodSet is a set of periods of any kinds. It is stored with every commit, so it
// keeps runs of consecutive periods: a year of days is no larger than one day. A set
// is shared between copies of a partition, so its methods return a new one.
type periodSet map[PeriodKind][]periodRun

// A periodRun is the periods from First to Last. With no First it has all before Last.
// The runs of a kind are in order, and no two of them touch.
type periodRun struct {
	First string `json:"first"`
	Last  string `json:"last"`
}

func (s periodSet) has(name string) bool {
	if len(s) == 0 || name == "" {
		return false
	}
	runs := s[kindOfPeriod(name)]
	byLast := func(r periodRun, name string) int { return comparePeriods(r.Last, name) }
	i, _ := slices.BinarySearchFunc(runs, name, byLast)
	return i < len(runs) && !isBefore(name, runs[i].First)
}

func (s periodSet) runs() (count int) {
	for _, runs := range s {
		count += len(runs)
	}
	return count
}

// with adds a run, and joins it with those that it touches.
func (s periodSet) with(added periodRun) periodSet {
	kind := kindOfPeriod(added.Last)
	var before, after []periodRun
	for _, r := range s[kind] {
		switch {
		case isBefore(neighbour(r.Last, +1), added.First):
			before = append(before, r)
		case isBefore(neighbour(added.Last, +1), r.First):
			after = append(after, r)
		default:
			ends := []string{r.First, r.Last, added.First, added.Last}
			added = periodRun{slices.MinFunc(ends, comparePeriods), slices.MaxFunc(ends, comparePeriods)}
		}
	}
	return s.replacing(kind, slices.Concat(before, []periodRun{added}, after))
}

// without takes one period out, which may split a run.
func (s periodSet) without(name string) periodSet {
	kind := kindOfPeriod(name)
	var runs []periodRun
	for _, r := range s[kind] {
		if isBefore(r.First, name) {
			last := slices.MinFunc([]string{r.Last, neighbour(name, -1)}, comparePeriods)
			runs = append(runs, periodRun{r.First, last})
		}
		if isBefore(name, r.Last) {
			first := slices.MaxFunc([]string{r.First, neighbour(name, +1)}, comparePeriods)
			runs = append(runs, periodRun{first, r.Last})
		}
	}
	return s.replacing(kind, runs)
}

// since leaves out the runs of a kind that end before a period.
func (s periodSet) since(kind PeriodKind, name string) periodSet {
	endsBefore := func(r periodRun) bool { return isBefore(r.Last, name) }
	return s.replacing(kind, slices.DeleteFunc(slices.Clone(s[kind]), endsBefore))
}

func (s periodSet) replacing(kind PeriodKind, runs []periodRun) periodSet {
	next := periodSet{}
	maps.Copy(next, s)
	next[kind] = runs
	if len(runs) == 0 {
		delete(next, kind)
	}
	return next
}

func neighbour(name string, step int) string {
	p, _ := parsePeriod(name)
	return p.plus(step).String()
}
