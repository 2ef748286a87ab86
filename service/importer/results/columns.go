package results

import "slices"

// Columns name the columns to read. An empty name stands for the field's own,
// and then only the user and the score must be there.
type Columns struct {
	User, Score, Penalty, Task, At, EventID, Replaces, Nickname string

	Further *FurtherColumns // nil if each field has one column

	Metadata string
	// Name is the column of the names that users have in this contest alone. It has no default.
	Name string
	// Division has no default either, since it replaces the divisions that a user has.
	Division string

	Tiebreaks []TiebreakColumn
}

// A TiebreakColumn is a tie-break of the contest, whose values are in the column of the same name.
type TiebreakColumn struct {
	Name     string
	Decimals int // that the contest keeps for it
	Required bool
}

// FurtherColumns follow the first column of a field that may have several. The
// parts of a user id, a nickname or a name are joined with a space. Of several score
// columns, each is a task that has the column's name. Each division column gives one division.
type FurtherColumns struct {
	User, Score, Nickname []string

	Name, Division []string
}

// FirstAndFurther divides the names of a field's columns between [Columns] and [FurtherColumns].
func FirstAndFurther(names []string) (first string, further []string) {
	if len(names) == 0 {
		return "", nil
	}
	return names[0], names[1:]
}

type field int

const (
	userField field = iota
	scoreField
	penaltyField
	taskField
	atField
	eventIDField
	replacesField
	nicknameField
	metadataField
	nameField // This one and those below are read only if a flag names their columns.
	divisionField
	fieldCount
)

var fields = [fieldCount]struct{ name, flag string }{
	{"user_id", "--user-column"}, {"score", "--score-column"}, {"penalty", "--penalty-column"},
	{"task", "--task-column"}, {"at", "--at-column"}, {"event_id", "--event-id-column"},
	{"replaces", "--replaces-column"}, {"nickname", "--nickname-column"}, {"metadata", "--metadata-column"},
	{"name", "--name-column"}, {"division", "--division-column"},
}

// byField has at least one name for each field.
func (c Columns) byField() [fieldCount][]string {
	var further FurtherColumns
	if c.Further != nil {
		further = *c.Further
	}
	return [...][]string{
		slices.Concat([]string{c.User}, further.User), slices.Concat([]string{c.Score}, further.Score),
		{c.Penalty}, {c.Task}, {c.At}, {c.EventID}, {c.Replaces}, slices.Concat([]string{c.Nickname}, further.Nickname),
		{c.Metadata}, slices.Concat([]string{c.Name}, further.Name),
		slices.Concat([]string{c.Division}, further.Division),
	}
}
