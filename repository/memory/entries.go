package memory

import (
	"hash/maphash"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// Entries are the tallies of one board, by user and in order. They implement [ranking.Standing].
type Entries struct {
	arena arena
	order order

	// A map by the ids themselves would have a pointer for each. So the users are found by
	// a hash, and only the few whose hash was taken already by their id.
	hash     func(userID string) uint32
	byHash   map[uint32]ref
	byID     map[string]ref
	mostHeld int // by byHash, which never shrinks

	buffer []byte // in which a block is put together
}

// hashEntryBytes is an entry of byHash just after the map has grown.
const hashEntryBytes = 21

func newEntries() *Entries {
	seed := maphash.MakeSeed()
	e := &Entries{byHash: map[uint32]ref{}, byID: map[string]ref{}}
	e.hash = func(userID string) uint32 { return uint32(maphash.String(seed, userID)) }
	e.order = order{arena: &e.arena, fanout: defaultFanout}
	return e
}

func (e *Entries) size() int64 {
	return e.arena.size() + nodeBytes*int64(e.order.nodes) + hashEntryBytes*int64(e.mostHeld)
}

func (e *Entries) record(r ref) record { return e.arena.get(r) }

// refOf returns the zero ref for a user who has no entry.
func (e *Entries) refOf(userID string) ref {
	if r := e.byHash[e.hash(userID)]; r != 0 && string(e.record(r).userID()) == userID {
		return r
	}
	return e.byID[userID]
}

// set stores a row. The user keeps their profile for as long as they have an entry.
func (e *Entries) set(row Row) {
	profile := e.remove(row.UserID)
	if row.IsGone {
		e.arena.remove(profile)
		return
	}
	e.buffer = encodeRecord(e.buffer, row.UserID, row.Tally, profile)
	r := e.arena.add(e.buffer)
	e.order.insert(r)
	if hash := e.hash(row.UserID); e.byHash[hash] == 0 {
		e.byHash[hash] = r
		e.mostHeld = max(e.mostHeld, len(e.byHash))
	} else {
		e.byID[row.UserID] = r
	}
}

// remove deletes a user's record, if they have one, and returns its profile, which is still in the arena.
func (e *Entries) remove(userID string) (profile ref) {
	r := e.refOf(userID)
	switch r {
	case 0:
		return 0
	case e.byID[userID]:
		delete(e.byID, userID)
	default:
		delete(e.byHash, e.hash(userID))
	}
	profile = e.record(r).profile()
	e.order.remove(r)
	e.arena.remove(r)
	return profile
}

// Tally returns a user's tally, if they have one.
func (e *Entries) Tally(userID string) (ranking.Tally, bool) {
	r := e.refOf(userID)
	if r == 0 {
		return ranking.Tally{}, false
	}
	return e.record(r).tally(), true
}

// profile returns the zero value unless the user has an entry, and has been given a profile.
func (e *Entries) profile(userID string) StampedProfile {
	r := e.refOf(userID)
	if r == 0 || e.record(r).profile() == 0 {
		return StampedProfile{}
	}
	return decodeProfile(e.arena.get(e.record(r).profile()))
}

// setProfile does nothing for a user who has no entry.
func (e *Entries) setProfile(userID string, p StampedProfile) {
	if r := e.refOf(userID); r != 0 {
		e.arena.remove(e.record(r).profile())
		e.buffer = encodeProfile(e.buffer, p)
		profile := e.arena.add(e.buffer)
		e.record(r).setProfile(profile)
	}
}

// Total implements [ranking.Standing].
func (e *Entries) Total() int64 { return e.order.root.count }

// Find implements [ranking.Standing].
func (e *Entries) Find(userIDs []string) ([]ranking.Entry, error) {
	found := make([]ranking.Entry, 0, len(userIDs))
	for _, id := range userIDs {
		if r := e.refOf(id); r != 0 {
			found = append(found, ranking.Entry{UserID: id, Key: e.record(r).key()})
		}
	}
	return found, nil
}

// List implements [ranking.Standing].
func (e *Entries) List(stretches []ranking.Stretch) ([][]ranking.Entry, error) {
	lists := make([][]ranking.Entry, len(stretches))
	for i, s := range stretches {
		refs := e.order.root.appendFrom(make([]ref, 0, min(int64(s.Limit), e.Total())), s.Position)
		lists[i] = make([]ranking.Entry, len(refs))
		for j, r := range refs {
			record := e.record(r)
			lists[i][j] = ranking.Entry{UserID: string(record.userID()), Key: record.key()}
		}
	}
	return lists, nil
}

// CountBefore implements [ranking.Standing].
func (e *Entries) CountBefore(keys []ranking.Key) ([]int64, error) {
	counts := make([]int64, len(keys))
	var buffer [maxKeyBytes]byte
	for i, k := range keys {
		counts[i] = e.order.countUpTo(place{storedKey: appendKey(buffer[:0], k)})
	}
	return counts, nil
}
