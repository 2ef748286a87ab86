package ranking

import (
	"cmp"
	"slices"
)

// maxPoints is more than a graph has pixels for.
const maxPoints = 1000

// A Point is a user's total from a time on. As in a Key, a higher Score is better.
type Point struct {
	At             Instant
	Score, Penalty int64
}

// History returns a user's total each time that it changed before a time. Too many
// points are thinned evenly, keeping the first and the last.
func (p *Past) History(userID string, before Instant) (points []Point) {
	var total Point
	changes := p.changes(userID, before)
	for i, change := range changes {
		total = Point{change.At, total.Score + change.Score, total.Penalty + change.Penalty}
		if i+1 < len(changes) && changes[i+1].At == change.At {
			continue
		}
		if n := len(points); n == 0 || total.Score != points[n-1].Score || total.Penalty != points[n-1].Penalty {
			points = append(points, total)
		}
	}
	if len(points) <= maxPoints {
		return points
	}
	thinned := make([]Point, maxPoints)
	for i := range thinned {
		thinned[i] = points[i*(len(points)-1)/(maxPoints-1)]
	}
	return thinned
}

// changes lists by how much a user's total moved, by their own scores and by
// those of others who lowered the value of a task. It is in order of time.
func (p *Past) changes(userID string, before Instant) (changes []Point) {
	var last Key
	for _, s := range p.tracks[userID].before(before) {
		if s.key.Seq == 0 {
			continue
		}
		changes, last = append(changes, Point{s.at, s.key.Score - last.Score, s.key.Penalty - last.Penalty}), s.key
		if !s.solves {
			continue
		}
		held := int64(0)
		for i, solve := range p.solves[s.task] {
			if value := p.Contest.Value(s.task, int64(i+1)); solve.At < before && value != held {
				changes, held = append(changes, Point{At: max(solve.At, s.at), Score: value - held}), value
			}
		}
	}
	slices.SortFunc(changes, func(a, b Point) int { return cmp.Compare(a.At, b.At) })
	return changes
}
