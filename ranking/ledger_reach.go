package ranking

// A reach is the sum of the magnitudes of some scores, scaled. The values of all tie-breaks share one.
type reach struct {
	score, penalty, values int64

	// bytesOf has the room that each task of those scores could take in a key, and bytes is the sum.
	bytesOf map[string]int
	bytes   int
}

func (r *reach) addCell(task string, bytes int) {
	if r.bytesOf == nil {
		r.bytesOf = map[string]int{}
	}
	before := r.bytesOf[task]
	r.bytesOf[task] = max(before, bytes)
	r.bytes += r.bytesOf[task] - before
}

// checkReach limits how far one request can move a total that its sender may not see. Otherwise the sender
// could find the total out, by searching for the smallest score that is refused for overflowing it.
// The limits on a user's cells, and on the bytes that list their values, could be searched for likewise.
func (req *stagedRequest) checkReach(e *Event) error {
	if !req.request.Public || !req.partition.Private && !req.partition.IsFrozen(req.now.Add(MaxClockLead)) {
		return nil
	}
	if req.reach == nil {
		req.reach = map[string]reach{}
	}
	moved := req.reach[e.UserID]
	moved.score += max(e.Score, -e.Score)
	moved.penalty += max(e.Penalty, -e.Penalty)
	for name, n := range e.Values.All() {
		if t := req.partition.Tiebreak(name); t != nil {
			moved.values += n.magnitude().whole * powerOfTen(t.Decimals)
		}
	}
	limit := req.partition.cellLimit()
	if limit.cells > 0 {
		moved.addCell(e.Task, req.partition.listedBytes(e))
	}
	req.reach[e.UserID] = moved
	if len(moved.bytesOf) > limit.cells/2 || moved.bytes > tooManyTiebreakBytes/2 {
		return Conflict.Errorf("too_many_tasks", "this key cannot see the contest's entries, and so may use only half "+
			"of one user's room for tasks and their tie-breaks in a request; send them in smaller batches")
	}
	if max(moved.score, moved.penalty, moved.values) > MaxScore/2 {
		return Invalid.Errorf("out_of_range",
			"this key cannot see the contest's totals, and so may move one by at most half of 15 digits in a request")
	}
	return nil
}
