package clics

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// maxObjects bounds each collection. A world final has a few thousand submissions.
const maxObjects = 1_000_000

// A feed is all that its lines have said so far.
type feed struct {
	contest *contestInfo
	start   *absoluteTime // the last that the contest was given
	state   state
	// isComplete means that the feed said it was finalized after its submissions, and not ahead of them.
	isComplete bool

	types       collection[judgementType]
	problems    collection[problem]
	groups      collection[group]
	teams       collection[team]
	submissions collection[submission]
	judgements  collection[judgement]

	judgementsOf map[string][]string // by submission, in order of their first lines
	typesOf      map[string][]string // every judgement type that a submission has had
	wereHidden   map[string]bool     // the teams that have been hidden at any time
	latest       time.Duration       // the contest time of the last submission

	// What may have changed since the feed was last applied:
	changedSubmissions map[string]bool
	changedRest        bool
}

func newFeed() *feed {
	return &feed{judgementsOf: map[string][]string{}, typesOf: map[string][]string{}, wereHidden: map[string]bool{}, changedSubmissions: map[string]bool{}}
}

// A notification is one line. The 2020-03 form has an op, and its id names the line. In the
// later form the id names the object, and data is null for one that is deleted.
type notification struct {
	Type string          `json:"type"`
	Op   string          `json:"op"`
	ID   json.RawMessage `json:"id"`
	Data json.RawMessage `json:"data"`
}

// read takes a line that is not blank. After an error the feed is as it was before.
func (f *feed) read(line []byte, number int) (err error) {
	var n notification
	if err := json.Unmarshal(line, &n); err != nil || n.Type == "" {
		return cmp.Or(err, errors.New(`there is no "type", so this is no line of an event feed`))
	}
	switch n.Type {
	case "submissions":
		return f.submissions.update(n, number, f.noteSubmission)
	case "judgements":
		return f.judgements.update(n, number, f.noteJudgement)
	case "contest", "contests":
		err = f.readContest(n)
	case "state":
		var next state
		if err = json.Unmarshal(n.Data, &next); err == nil {
			f.state = next
			f.isComplete = f.isFinalized() && len(f.submissions) > 0
		}
	case "judgement-types":
		err = f.types.update(n, number, func(judgementType) {})
	case "problems":
		err = f.problems.update(n, number, func(problem) {})
	case "groups":
		err = f.groups.update(n, number, f.noteGroup)
	case "teams":
		err = f.teams.update(n, number, f.noteTeam)
	default:
		return nil
	}
	f.changedRest = true
	return err
}

func (f *feed) readContest(n notification) error {
	if n.isDeletion() { // Nothing is lost to a feed: the board stays until someone deletes it.
		return nil
	}
	var c contestInfo
	if err := json.Unmarshal(n.Data, &c); err != nil {
		return err
	}
	if err := c.check(); err != nil {
		return err
	}
	f.contest, f.start = &c, cmp.Or(c.Start, f.start)
	return nil
}

func (f *feed) noteGroup(g group) {
	if g.Hidden {
		for _, t := range f.teams {
			f.noteTeam(t.value)
		}
	}
}

func (f *feed) noteTeam(t team) {
	f.wereHidden[t.ID] = f.wereHidden[t.ID] || f.entrantOf(f.teams[t.ID]).Hidden
}

func (f *feed) noteSubmission(s submission) {
	f.changedSubmissions[s.ID] = true
	f.latest = max(f.latest, time.Duration(*s.ContestTime))
}

func (f *feed) noteJudgement(j judgement) {
	id := j.SubmissionID
	f.changedSubmissions[id] = true
	if !slices.Contains(f.judgementsOf[id], j.ID) {
		f.judgementsOf[id] = append(f.judgementsOf[id], j.ID)
	}
	if !slices.Contains(f.typesOf[id], j.TypeID) {
		f.typesOf[id] = append(f.typesOf[id], j.TypeID)
	}
}

func (n notification) isDeletion() bool {
	return n.Op == "delete" || len(n.Data) == 0 || string(n.Data) == "null"
}

// A collection is the objects of one type, by id. It remembers those that were deleted.
type collection[T object] map[string]*member[T]

type member[T object] struct {
	value   T
	order   int // among the first mentions
	line    int // of the last
	deleted bool
}

// update applies a line about one object, or about all, and passes each that it touches to note.
func (c *collection[T]) update(n notification, line int, note func(T)) error {
	if n.isDeletion() {
		return c.delete(n, note)
	}
	isWhole, data := bytes.HasPrefix(n.Data, []byte("[")), []byte(n.Data)
	if !isWhole {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var values []T
	if err := json.Unmarshal(data, &values); err != nil {
		return err
	}
	for _, value := range values {
		if err := value.check(); err != nil {
			return err
		}
	}
	if len(*c)+len(values) > maxObjects {
		return fmt.Errorf("the feed has over %d %s", maxObjects, n.Type)
	}
	if *c == nil {
		*c = collection[T]{}
	}
	if isWhole {
		for _, m := range *c {
			m.deleted = true
			note(m.value)
		}
	}
	for _, value := range values {
		next := &member[T]{value: value, order: len(*c), line: line}
		if old := (*c)[value.id()]; old != nil {
			next.order = old.order
		}
		(*c)[value.id()] = next
		note(value)
	}
	return nil
}

func (c *collection[T]) delete(n notification, note func(T)) error {
	var gone identified
	err := json.Unmarshal(n.ID, &gone.ID)
	if n.Op != "" {
		err = json.Unmarshal(n.Data, &gone)
	}
	if err != nil {
		return errors.New("this line deletes an object, and does not say which")
	}
	if m := (*c)[gone.ID]; m != nil {
		m.deleted = true
		note(m.value)
	}
	return nil
}

// find returns an object unless it is unknown or deleted.
func (c collection[T]) find(id string) (value T, ok bool) {
	if m := c[id]; m != nil && !m.deleted {
		return m.value, true
	}
	return value, false
}

// inOrder lists the members, deleted or not, as the feed first mentioned them.
func (c collection[T]) inOrder() []*member[T] {
	return slices.SortedFunc(maps.Values(c), func(a, b *member[T]) int { return a.order - b.order })
}
