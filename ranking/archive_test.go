package ranking

import (
	"maps"
	"slices"
)

// A memoryArchive is an [Archive] that hands over no more than it is asked for,
// so a ledger that forgets to read something gets a wrong answer.
type memoryArchive struct {
	log     []Event
	records map[string]*Record // without their logs
}

// commit stores only what a revision changed, as the database does.
func (a *memoryArchive) commit(l *Ledger) {
	a.log = append(a.log, l.Events()...)
	for _, r := range l.Updates() {
		stored := a.record(r.Old.UserID)
		stored.Entrant = r.New.Entrant
		storeDifference(stored.Tallies, r.Old.Tallies, r.New.Tallies)
		storeDifference(stored.Cells, r.Old.Cells, r.New.Cells)
	}
}

func storeDifference[K comparable, V any](stored, old, next map[K]V) {
	for key := range old {
		delete(stored, key)
	}
	maps.Copy(stored, next)
}

func (a *memoryArchive) record(userID string) *Record {
	if a.records[userID] == nil {
		a.records[userID] = &Record{UserID: userID, Tallies: map[Board]Tally{}, Cells: map[Slot]Cell{}}
	}
	return a.records[userID]
}

func (a *memoryArchive) EventsByKey(keys []EventKey) (map[EventKey]Event, error) {
	found := map[EventKey]Event{}
	for _, e := range a.log {
		if key := KeyOfEvent(e.EventID); slices.Contains(keys, key) {
			found[key] = e
		}
	}
	return found, nil
}

func (a *memoryArchive) EventsBySeq(seqs []int64) (map[int64]Event, error) {
	found := map[int64]Event{}
	for _, e := range a.log {
		if slices.Contains(seqs, e.Seq) {
			found[e.Seq] = e
		}
	}
	return found, nil
}

func (a *memoryArchive) Voids(scores []Event) (map[int64]bool, error) {
	void := map[int64]bool{}
	for _, e := range a.log {
		if slices.ContainsFunc(scores, func(score Event) bool { return score.Seq == e.TargetSeq }) {
			void[e.TargetSeq] = e.Kind == KindVoid
		}
	}
	return void, nil
}

func (a *memoryArchive) Records(userIDs []string) (map[string]*Record, error) {
	records, homes := map[string]*Record{}, map[Slot][]string{}
	for _, id := range userIDs {
		records[id] = &Record{UserID: id, Entrant: a.record(id).Entrant}
		home := Slot{Board: records[id].home()}
		homes[home] = append(homes[home], id)
	}
	return records, a.Extend(records, homes)
}

func (a *memoryArchive) Extend(records map[string]*Record, users map[Slot][]string) error {
	for slot, ids := range users {
		for _, id := range ids {
			for stored, cell := range a.record(id).Cells {
				if stored == slot || stored.Board == slot.Board && slot.Task == EveryTask {
					records[id].SetCell(stored, cell)
				}
			}
			if tally, ok := a.record(id).Tallies[slot.Board]; ok && slot.Task == "" {
				records[id].SetTally(slot.Board, tally)
			}
		}
	}
	return nil
}

func (a *memoryArchive) RecordsWithoutLogs(userIDs []string) (map[string]*Record, error) {
	records := map[string]*Record{}
	for _, id := range userIDs {
		records[id] = a.record(id).clone()
	}
	return records, nil
}

func (a *memoryArchive) WholeRecords(userIDs []string) (map[string]*Record, error) {
	records, err := a.RecordsWithoutLogs(userIDs)
	for id, r := range records {
		r.Whole = true
		r.Log = slices.DeleteFunc(slices.Clone(a.log), func(e Event) bool { return e.UserID != id })
	}
	return records, err
}

func (a *memoryArchive) LogSince(userID string, seq int64) ([]Event, error) {
	return slices.DeleteFunc(slices.Clone(a.log), func(e Event) bool { return e.UserID != userID || e.Seq <= seq }), nil
}

func (a *memoryArchive) Seats(map[string]*Record, map[string][]string) error { return nil }

func (a *memoryArchive) OpenLeagues([]TierID) (map[TierID]OpenLeague, error) { return nil, nil }
