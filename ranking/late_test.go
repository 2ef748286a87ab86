package ranking

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A longArchive takes every log for too long to read.
type longArchive struct{ *memoryArchive }

func (a longArchive) WholeRecords(userIDs []string) (map[string]*Record, error) {
	records, err := a.RecordsWithoutLogs(userIDs)
	for _, r := range records {
		r.LongLog = true
	}
	return records, err
}

// submit commits a request as the writer does, and reports whether it took a checkpoint.
func (a longArchive) submit(t *testing.T, p *Partition, now Instant, r Request) (tookCheckpoint bool) {
	r.Checkpoints = map[string]*Checkpoint{}
	for range 4 {
		ledger, err := OpenLedger(p, now, a, []Request{r})
		require.NoError(t, err)
		_, err = ledger.Apply(r)
		lacks, isLong := errors.AsType[*LongLogsError](err)
		if !isLong {
			require.NoError(t, err)
			a.commit(ledger)
			return len(r.Checkpoints) > 0
		}
		for id, need := range lacks.Needs {
			r.Checkpoints[id] = a.checkpoint(new(*p), id, need)
		}
	}
	require.Fail(t, "no checkpoint was enough", "%+v", r.Drafts)
	return true
}

func (a longArchive) checkpoint(p *Partition, userID string, need CheckpointNeed) *Checkpoint {
	r := &Record{UserID: userID}
	k := r.NewCheckpoint(p, need)
	log, _ := a.LogSince(userID, 0)
	for i := range log {
		if log[i].Kind != KindScore {
			k.Add(&log[i])
		}
	}
	for _, e := range r.Replayer(p).addAllButScores(log) {
		k.Add(e)
	}
	k.Finish()
	return k
}

func (a longArchive) requireAsReplayed(t *testing.T, p *Partition, after ...Draft) {
	records, err := a.memoryArchive.WholeRecords(entrantIDs)
	require.NoError(t, err)
	for _, r := range records {
		require.Empty(t, r.Faults(p), "after %+v", after)
	}
}

func TestALongLogGetsTheRowsThatAReplayGives(t *testing.T) {
	eachContest(t, 6, func(t *testing.T, g *traffic) {
		p := g.p
		p.TaskBoards, g.lateness = g.random.IntN(2) == 0, 2
		archive := longArchive{&memoryArchive{records: map[string]*Record{}}}
		for range 30 {
			drafts := []Draft{g.draft()}
			if next := g.draft(); next.Kind != KindRemove && drafts[0].Kind != KindRemove {
				drafts = append(drafts, next)
			} else { // No caller sends a removal beside another draft.
				archive.submit(t, p, g.clock, Request{Drafts: drafts})
				drafts = []Draft{next}
			}
			archive.submit(t, p, g.clock, Request{Drafts: drafts})
			archive.requireAsReplayed(t, p, drafts...)
		}
	})
}

// Every order of a few small scores meets each case of [lateScore.resolve].
func TestEveryOrderOfArrivalGivesTheRowsOfAReplay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 19))
	for range 1500 {
		p := &Partition{Settings: DefaultSettings()}
		p.Operator = oneOf(random, Add, Best, Set)
		tasks := []string{"", "x"}[:1+random.IntN(2)]
		archive := longArchive{&memoryArchive{records: map[string]*Record{}}}
		for range 5 {
			d := Draft{
				Kind: KindScore, UserID: "A", Task: oneOf(random, tasks...), Score: Decimal{Units: random.Int64N(4) - 1},
				At: contestStart.Add(time.Duration(random.IntN(5)) * time.Minute), AtGiven: true,
			}
			archive.submit(t, p, contestStart.Add(time.Hour), Request{Drafts: []Draft{d}})
			archive.requireAsReplayed(t, p, d)
		}
	}
}

func TestAUsualLateScoreNeedsNoLog(t *testing.T) {
	for _, operator := range []Operator{Add, Best, Set} {
		p := &Partition{Settings: DefaultSettings()}
		p.Operator = operator
		archive := longArchive{&memoryArchive{records: map[string]*Record{}}}
		for i, second := range []int{1, 5, 4, 9, 7, 2} {
			points := slices.Index([]int{2, 1, 5, 4, 7, 9}, second) + 1
			d := Draft{Kind: KindScore, UserID: "A", Score: Decimal{Units: int64(points)}, At: contestStart.Add(time.Duration(second) * time.Second), AtGiven: true}
			require.False(t, archive.submit(t, p, contestStart, Request{Drafts: []Draft{d}}), "%s, score %d", operator, i)
			archive.requireAsReplayed(t, p, d)
		}
	}
}

func TestAnOldVoidOrAnUnhideLeavesNoScoreToReplayUnderTheLock(t *testing.T) {
	p := &Partition{Settings: DefaultSettings()}
	archive := longArchive{&memoryArchive{records: map[string]*Record{}}}
	for i := range 20 {
		d := Draft{Kind: KindScore, UserID: "A", EventID: fmt.Sprint("e", i), Score: Decimal{Units: 1}, At: contestStart, AtGiven: true}
		archive.submit(t, p, contestStart, Request{Drafts: []Draft{d}})
	}
	archive.submit(t, p, contestStart, Request{Drafts: []Draft{{Kind: KindHide, UserID: "A"}}})
	r := Request{Drafts: []Draft{{Kind: KindVoid, TargetID: "e0"}, {Kind: KindName, UserID: "A", Name: "Ann"}, {Kind: KindUnhide, UserID: "A"}}}
	ledger, err := OpenLedger(p, contestStart, archive, []Request{r})
	require.NoError(t, err)
	_, err = ledger.Apply(r)
	var lacks *LongLogsError
	require.ErrorAs(t, err, &lacks)
	require.Equal(t, 1, archive.checkpoint(p, "A", lacks.Needs["A"]).Events(), "only the hide")

	archive.submit(t, p, contestStart, r)
	require.EqualValues(t, 19, archive.record("A").Tallies[Overall].Score)
}
