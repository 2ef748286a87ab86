package chaos

import "time"

// A History is all that the clients of a run were told. Its times count from
// the start of the run, and are saved in nanoseconds.
type History struct {
	Seed      uint64
	Faults    []Fault // for whoever reads the history; no check depends on them
	Contests  []*Contest
	Series    []*Series
	Leagues   *Leagues // nil if the run failed before its end
	Trimmings []*Trimming
}

// Leagues is the history of a contest whose players were all seated in one period.
type Leagues struct {
	Size         int
	Told, Logged []Seat // by the answers to scores, and by the log at the end
}

// A Seat is a player's league.
type Seat struct {
	User   string `json:"user_id"`
	League string `json:"league"`
}

// A Trimming is the history of a contest whose instances were killed while they trimmed all of its log.
type Trimming struct {
	ID         string
	Scores     int
	Sums       map[string]int64 // of each user's acknowledged scores
	LeftAtKill int              // events
	Entries    []Entry          // at the end
}

// A Series is one that was sealed while its sources took writes.
type Series struct {
	ID             string
	Sources        []string      // each with the weight 1
	Sent, Answered time.Duration // from the first try of its seal to the last

	// The rest is its whole board, as a fresh read showed it afterwards.
	Final   bool
	Entries []Entry
}

// A Fault is one that was injected.
type Fault struct {
	Name         string
	Instance     int // which was hit, if the fault hits only one
	Began, Ended time.Duration
}

// A Contest is the history of one contest.
type Contest struct {
	ID string
	// Partitions is zero for one. With more, no two users ever have the same score.
	Partitions int
	Writes     []Write
	Reads      []Read
	// Seals counts the acknowledged seals of sealedDay, each of which followed an unseal.
	Seals int
	// Log is the contest's event feed at the end, one partition after another. It is nil if the run failed before then.
	Log []Event
}

// A Write is a score that was acknowledged, perhaps after retries.
type Write struct {
	Sent, Answered time.Duration // from the first try to the last
	EventID, User  string
	Points         int64

	// The rest is the answer.
	Seq       int64
	Duplicate bool  // an earlier try had counted
	Score     int64 // the user's total
}

// A Read is an answered request for the top, or for one user and their neighbours.
type Read struct {
	Sent, Answered time.Duration
	User           string // empty for the top
	Alone          bool   // it asked for no neighbours
	OfDay          bool   // it asked for the board of sealedDay
	Fresh          bool   // it asked for fresh=true
	Calm           bool   // it was answered before the first fault

	// The rest is the answer.
	Hit     bool // it came from the cache
	Final   bool
	Total   int
	Entries []Entry
}

// An Entry is a line of a board.
type Entry struct {
	Rank  int
	User  string
	Score int64
}

// An Event is a score, a seal or an unseal, as the event feed gives it.
type Event struct {
	Seq     int64  `json:"seq"`
	Kind    string `json:"kind"`
	EventID string `json:"event_id"`
	UserID  string `json:"user_id"`
	Score   int64  `json:"score"`
}
