package ranking

// TaskTotals returns those of the listed tasks.
func (st *PastStanding) TaskTotals() (map[string]TaskTotal, error) { return st.totals, nil }

func (st *PastStanding) sumTasks() map[string]TaskTotal {
	if st.past.Partition.Tasks == nil {
		return nil
	}
	totals, firsts := map[string]TaskTotal{}, map[string]Stamp{}
	pendingSince := map[string]Instant{} // of each task's earliest pending run
	for task, value := range st.values {
		totals[task] = TaskTotal{Value: value}
	}
	cells := map[string]Cell{}
	for _, t := range st.past.tracks {
		clear(cells)
		for s := range t.statesBefore(st.at) {
			if since, ok := pendingSince[s.task]; s.cell.Pending > 0 && (!ok || s.at < since) {
				pendingSince[s.task] = s.at
			}
			if s.cell.Declared {
				cells[s.task] = s.cell
			}
		}
		for task, cell := range cells {
			total := totals[task]
			total.Attempts += cell.Attempts
			if cell.IsSolved() {
				if total.Solved == 0 || cell.Solve.Compare(firsts[task]) < 0 {
					total.First, firsts[task] = t.userID, cell.Solve
				}
				total.Solved++
			}
			totals[task] = total
		}
	}
	for task, since := range pendingSince {
		if total := totals[task]; total.Solved > 0 && since < firsts[task].At { // as in [PendingScore.MayPrecede]
			total.First = ""
			totals[task] = total
		}
	}
	return totals
}
