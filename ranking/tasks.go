package ranking

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"

	json "github.com/go-json-experiment/json/v1"
)

const maxTasks = 500

// A Task is a declared task: one in the setting tasks. Only its ID is required.
type Task struct {
	ID    string `json:"id"`
	Label string `json:"label,omitzero"`
	Title string `json:"title,omitzero"`
	Color string `json:"color,omitzero"`
	// Group names what the task is a part of. It changes only how the page shows the task.
	Group string `json:"group,omitzero"`
	// FullScore is the score that solves the task. Without it, any above zero does.
	FullScore *Decimal `json:"full_score,omitzero"`
	// A task whose value decays has one of these two.
	Values []Decimal `json:"values,omitzero"`
	Decay  *Decay    `json:"decay,omitzero"`

	worth    int64 // its highest value, rounded up
	position int   // in the list
}

// Decays reports whether the task's value depends on how many have solved it.
func (t *Task) Decays() bool { return t != nil && (t.Decay != nil || t.Values != nil) }

// A TaskList is the setting tasks. It never changes, so copies of a partition share it,
// and it keeps its JSON so that a commit need not encode it again. A nil one is empty.
type TaskList struct {
	tasks  []Task
	byID   map[string]*Task
	text   []byte
	decays bool
	places int   // the most decimal places that any value has
	worth  int64 // the sum of the tasks' highest values
	size   int
}

var hexColor = regexp.MustCompile(`^#([[:xdigit:]]{3}){1,2}$`)

// ParseTasks reads the setting. An empty list gives nil.
func ParseTasks(text []byte) (*TaskList, error) {
	l := &TaskList{byID: map[string]*Task{}}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&l.tasks) != nil || len(l.tasks) > maxTasks {
		return nil, badSetting("tasks")
	}
	if len(l.tasks) == 0 {
		return nil, nil
	}
	for i := range l.tasks {
		l.tasks[i].position = i
		if err := l.add(&l.tasks[i], fmt.Sprintf("tasks[%d].", i)); err != nil {
			return nil, err
		}
	}
	l.text, _ = json.Marshal(l.tasks) // It is plain data.
	l.size = l.measure()
	return l, nil
}

// add checks a task and indexes it. In errors, the prefix goes before the name of each field.
func (l *TaskList) add(t *Task, prefix string) error {
	err := cmp.Or(
		CheckID(prefix+"id", t.ID),
		checkName(prefix+"label", t.Label),
		checkName(prefix+"title", t.Title),
		checkName(prefix+"group", t.Group),
		t.checkValues(prefix),
	)
	if err != nil {
		return err
	}
	switch {
	case l.byID[t.ID] != nil:
		return InvalidField(prefix+"id", "is that of an earlier task")
	case t.Color != "" && !hexColor.MatchString(t.Color):
		return InvalidField(prefix+"color", "must be like #8e867c")
	case t.FullScore != nil && t.Decays():
		return InvalidField(prefix+"full_score", "cannot be combined with values or decay, "+
			"under which any score above 0 solves the task")
	}
	l.byID[t.ID] = t
	l.decays = l.decays || t.Decays()
	if t.Decay != nil {
		t.worth = t.Decay.Initial
	}
	for _, value := range t.Values {
		l.places = max(l.places, value.Places)
		t.worth = max(t.worth, value.ceil())
	}
	l.worth += t.worth
	return nil
}

// MarshalJSON writes the list.
func (l *TaskList) MarshalJSON() ([]byte, error) { return l.text, nil }

// All returns the tasks in order. The caller must not change them.
func (l *TaskList) All() []Task {
	if l == nil {
		return nil
	}
	return l.tasks
}

// Find returns the task with an id, or nil if it is not declared.
func (l *TaskList) Find(id string) *Task {
	if l == nil {
		return nil
	}
	return l.byID[id]
}

// Decays reports whether any task does.
func (l *TaskList) Decays() bool { return l != nil && l.decays }

// Changed returns the ids of the tasks that only one of two lists has, or that have
// other values or full scores in each. Labels, titles, colours, groups and the order change no cell.
func (l *TaskList) Changed(next *TaskList) (ids []string) {
	for _, t := range slices.Concat(l.All(), next.All()) {
		a, b := l.Find(t.ID), next.Find(t.ID)
		if a == nil || b == nil || a != b && (!a.hasValuesOf(b) || !equalValues(a.FullScore, b.FullScore)) {
			ids = append(ids, t.ID)
		}
	}
	return ids
}

func (s *Settings) checkFullScores() error {
	for i, t := range s.Tasks.All() {
		if t.FullScore == nil {
			continue
		}
		field := fmt.Sprintf("tasks[%d].full_score", i)
		if s.Operator == ICPC {
			return InvalidField(field, "cannot be combined with the operator icpc, under which a score of 1 solves a task")
		}
		if _, err := t.FullScore.Scale(field, s.Decimals); err != nil {
			return err
		}
	}
	return nil
}

// ShownTasks returns the tasks that a reader may see: before the start, the public sees none.
func (s *Settings) ShownTasks(trusted bool, now Instant) *TaskList {
	if !trusted && s.StartsAt != nil && now < *s.StartsAt {
		return nil
	}
	return s.Tasks
}

// A TaskTotal sums up the cells of one declared task, for the ranked entries of one board.
type TaskTotal struct {
	Solved, Attempts int64
	First            string // the user who solved it first, if anyone has
	Value            int64  // scaled, if it decays
}

// TotalsSlot returns where one of the record's cells counts in the totals of its task.
func (r *Record) TotalsSlot(slot Slot) Slot {
	slot.Board.Unranked = r.Tallies[slot.Board].IsUnranked()
	return slot
}

// A Solve is the score by which a user solved a task.
type Solve struct {
	UserID string
	Stamp
}
