// Package stored encodes a contest's settings and upkeep for MySQL, SQLite and Redis,
// in a form that instances of two releases can safely share.
//
// Every commit writes both back from what it parsed, so an instance that ignored
// a key would erase it. A release that gives a contest anything new must
// therefore store a new key for it, and only in the contests that use it. Older
// instances then refuse just those contests.
package stored

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/memo"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A Contest is the stored form of [ranking.Settings] and [ranking.Upkeep].
type Contest struct {
	Settings json.RawMessage `json:"settings"`
	Upkeep   json.RawMessage `json:"upkeep"`
	Tasks    json.RawMessage `json:"tasks,omitempty"` // the one setting that may be long
}

// firstKeys are the keys of the first release, whose instances ignore any other.
// This list never grows.
var firstKeys = strings.Fields(`title order operator decimals ties private cache_size starts_at ends_at penalty_minutes
	freeze_at periods time_zone keep_periods sources generation building summing entrants oldest`)

// Encode returns the stored form of a contest.
func Encode(c *ranking.Contest) (Contest, error) {
	var form Contest
	short, building := c.Settings, c.Upkeep.Building
	if short.Tasks != nil {
		form.Tasks, _ = short.Tasks.MarshalJSON() // It has its text ready.
		short.Tasks = nil
	}
	var settingsErr, err error
	form.Settings, settingsErr = encode(short, c.Tasks != nil || slices.ContainsFunc(c.Sources, isLaterSource))
	form.Upkeep, err = encode(c.Upkeep, building.Tasks || building.All || building.Cells)
	return form, errors.Join(settingsErr, err)
}

// firstPeriods are those that the first release can read. It takes a source with any other for empty.
var firstPeriods = regexp.MustCompile(`^(|all|day|week|month|\d.*)$`)

func isLaterSource(s ranking.SeriesSource) bool {
	return s.Task != "" || !firstPeriods.MatchString(s.Period)
}

// encode puts an object inside an array if it has a later key, or if the caller has found
// something later deeper in it. The first release fails to parse that, and so writes nothing.
func encode[T any](value T, isLater bool) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var members map[string]json.RawMessage
	err = json.Unmarshal(text, &members)
	for key := range members {
		isLater = isLater || !slices.Contains(firstKeys, key)
	}
	if isLater {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	return text, err
}

// Decode fills in a contest that has its ID. It refuses any key or value that
// this release does not know.
func Decode(form Contest, c *ranking.Contest) error {
	c.Settings = ranking.DefaultSettings()
	err := errors.Join(decode(form.Settings, &c.Settings), decode(form.Upkeep, &c.Upkeep))
	if err == nil && len(form.Tasks) > 0 {
		c.Tasks, err = parseTasks(form.Tasks)
	}
	if err == nil {
		err = c.Check()
	}
	if err != nil {
		return ranking.Unavailable.Errorf("contest_too_new",
			"this instance cannot read the settings of contest %s, which seem to be from a newer release (%v); upgrade the instance", c.ID, err)
	}
	return nil
}

func decode[T any](text []byte, value *T) error {
	decoder := json.NewDecoder(bytes.NewReader(bytes.Trim(text, "[]")))
	decoder.DisallowUnknownFields()
	return decoder.Decode(value)
}

// maxParsedTaskBytes bounds the lists in parsedTasks, with their texts.
const maxParsedTaskBytes = 32 << 20

// parsedTasks spares every read and commit of a contest the parsing of a list that seldom changes.
var parsedTasks memo.Cache[string, *ranking.TaskList] = otter.Must(&otter.Options[string, *ranking.TaskList]{
	MaximumWeight: maxParsedTaskBytes,
	Weigher:       func(text string, list *ranking.TaskList) uint32 { return uint32(len(text) + list.Size()) },
})

func parseTasks(text []byte) (*ranking.TaskList, error) {
	if list, ok := parsedTasks.GetIfPresent(string(text)); ok {
		return list, nil
	}
	list, err := ranking.ParseTasks(text)
	if err == nil {
		parsedTasks.Set(string(text), list)
	}
	return list, err
}
