package clics

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"
)

// A feed is all that its lines have said so far.
type feed struct {
	contest *contestInfo
	state   state
	start   optionalTime // from the contest or the state, whichever changed it last
	// isFinalizedLast means that the state "finalized" came after the submissions. A file that puts its
	// state first may have been cut short after that.
	isFinalizedLast bool
	// frozenSince is the line since which the feed has called for a freeze, or zero.
	frozenSince int
	// hasSortOrders means that some group has had a sort order. lowestSortOrder is that of the visible groups.
	hasSortOrders   bool
	lowestSortOrder int

	types       collection[judgementType]
	problems    collection[problem]
	groups      collection[group]
	teams       collection[team]
	submissions collection[submission]
	judgements  collection[judgement]

	judgementsOf map[string][]string // by submission, in order of their first lines
	deletedRuns  map[string]bool     // the submissions that PC² has deleted, and not mentioned since

	everSaid everSaid
}

func newFeed() *feed {
	return &feed{judgementsOf: map[string][]string{}, deletedRuns: map[string]bool{}, everSaid: newEverSaid()}
}

// read takes a line that is not blank. After an error the feed is as it was before.
func (f *feed) read(line []byte, number int) error {
	n := notification{line: number}
	if err := json.Unmarshal(line, &n); err != nil || n.Type == "" {
		return cmp.Or(err, errors.New(`there is no "type", so this is no line of an event feed`))
	}
	switch n.Type {
	case "contest", "contests":
		return f.readContest(n)
	case "state":
		return f.readState(n)
	case "judgement-types":
		return f.types.update(n, f.everSaid.noteType)
	case "problems":
		return f.problems.update(n, func(problem) {})
	case "groups":
		return f.readGroups(n)
	case "teams":
		return f.teams.update(n, func(t team) {
			f.noteTeam(t)
			f.noteRanking(t)
		})
	case "submissions":
		return f.submissions.update(n, func(s submission) { delete(f.deletedRuns, s.ID) })
	case "judgements":
		return f.readJudgements(n)
	}
	return nil
}

func (f *feed) readContest(n notification) error {
	if n.isDeletion() { // A feed cannot delete the contest. Only the API can.
		return nil
	}
	c := contestInfo{Penalty: defaultPenalty}
	if err := json.Unmarshal(n.Data, &c); err != nil {
		return err
	}
	if err := c.check(); err != nil {
		return err
	}
	if f.contest == nil || c.Start != f.contest.Start {
		f.start = cmp.Or(c.Start, f.start)
	}
	movesMainGroup := c.MainGroupID != f.mainGroupID()
	f.contest = &c
	if movesMainGroup {
		f.noteRankings()
	}
	f.noteSchedule(n.line)
	return nil
}

func (f *feed) readState(n notification) error {
	if n.isDeletion() {
		return nil
	}
	var next state
	if err := json.Unmarshal(n.Data, &next); err != nil {
		return err
	}
	// A complete state has started set whenever it has any later time. So this line is partial, and only
	// adds to the last state.
	if !next.Started.isSet {
		next = f.state
		if err := json.Unmarshal(n.Data, &next); err != nil {
			return err
		}
	}
	if next.Started != f.state.Started {
		f.start = cmp.Or(next.Started, f.start)
	}
	f.state = next
	f.isFinalizedLast = f.isFinalized() && len(f.submissions) > 0
	f.noteSchedule(n.line)
	return nil
}

func (f *feed) noteSchedule(line int) {
	hasFreeze := f.state.Frozen.isSet || f.contest != nil && f.contest.FreezeDuration > 0
	if hasFreeze && !f.state.Thawed.isSet {
		f.frozenSince = cmp.Or(f.frozenSince, line)
	} else {
		f.frozenSince = 0
	}
	f.everSaid.noteSchedule(f)
}

func (f *feed) readGroups(n notification) error {
	err := f.groups.update(n, f.noteGroup)
	if err == nil && f.hasSortOrders {
		f.noteRankings()
	}
	return err
}

func (f *feed) noteGroup(g group) {
	f.hasSortOrders = f.hasSortOrders || g.SortOrder != nil
	if g.Hidden {
		for _, t := range f.teams {
			f.noteTeam(t.value)
		}
	}
}

func (f *feed) noteTeam(t team) {
	if f.entrantOf(f.teams[t.ID]).Hidden {
		f.everSaid.hiddenTeams[t.ID] = true
	}
}

// pc2JudgementPrefix begins the id of each judgement of PC², which has one for a run.
const pc2JudgementPrefix = "Run-"

// readJudgements applies a line of judgements. PC² deletes a run, which is its word for a submission, by
// deleting a judgement. In the 2020-03 form that line has the submission's id, and in the later form the
// judgement's.
func (f *feed) readJudgements(n notification) error {
	if err := f.judgements.update(n, f.noteJudgement); err != nil || !n.isDeletion() {
		return err
	}
	id, err := n.deletedID()
	switch j := f.judgements[id]; {
	case j == nil && f.submissions[id] != nil:
		for _, judgementID := range f.judgementsOf[id] {
			f.judgements[judgementID].delete()
		}
		f.deleteRun(id)
	case j != nil && strings.HasPrefix(id, pc2JudgementPrefix) && !f.hasJudgement(j.value.SubmissionID):
		f.deleteRun(j.value.SubmissionID)
	}
	return err
}

func (f *feed) deleteRun(submissionID string) {
	f.deletedRuns[submissionID] = true
	f.everSaid.deletedRuns[submissionID] = true
}

func (f *feed) noteJudgement(j judgement) {
	id := j.SubmissionID
	if !f.judgements[j.ID].deleted {
		delete(f.deletedRuns, id)
	}
	f.judgementsOf[id] = including(f.judgementsOf[id], j.ID)
	f.everSaid.typesOf[id] = including(including(f.everSaid.typesOf[id], j.TypeID), j.SimplifiedTypeID)
}

// hasJudgement reports whether any judgement that a submission has had is not deleted.
func (f *feed) hasJudgement(submissionID string) bool {
	return slices.ContainsFunc(f.judgementsOf[submissionID], func(id string) bool { return !f.judgements[id].deleted })
}

func including[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
