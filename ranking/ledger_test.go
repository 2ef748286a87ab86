package ranking

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// ledgerWithLog returns a ledger whose user A has a long log, folded.
func ledgerWithLog(events int) *Ledger {
	p := &Partition{Settings: DefaultSettings(), Mark: Mark{Seq: int64(events)}}
	record := &Record{UserID: "A", Whole: true}
	for seq := range p.Seq {
		record.Log = append(record.Log, Event{Seq: seq + 1, Kind: KindScore, UserID: "A", Score: 1, At: Instant(seq + 1)})
	}
	return &Ledger{
		partition: p, now: 1 << 40, byID: map[string]Event{}, changed: map[string]*Record{},
		stored: map[string]*Record{"A": record.Replay(p), "B": {UserID: "B"}},
	}
}

var lateDraft = Draft{Kind: KindScore, UserID: "A", Score: Decimal{Units: 1}, AtGiven: true}

func TestABatchOfLateScoresReplaysItsUserOnce(t *testing.T) {
	l := ledgerWithLog(100)
	results, err := l.Apply(Request{Drafts: []Draft{lateDraft, lateDraft, lateDraft}})
	require.NoError(t, err)
	require.Equal(t, 103, l.replayed)
	require.EqualValues(t, 103, results[0].Entry.Score)
}

func TestReplaysPastTheLimitAreRefusedAndOtherWritesGoOn(t *testing.T) {
	l := ledgerWithLog(100)
	l.replayed = MaxReplayEvents
	_, err := l.Apply(Request{Drafts: []Draft{lateDraft}})
	require.NoError(t, err)
	_, err = l.Apply(Request{Drafts: []Draft{lateDraft}})
	require.Equal(t, Busy, KindOf(err))
	results, err := l.Apply(Request{Drafts: []Draft{{Kind: KindScore, UserID: "B"}}})
	require.NoError(t, err)
	require.EqualValues(t, 102, results[0].Seq)
}
