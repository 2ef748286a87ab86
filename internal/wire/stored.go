package wire

import (
	"bytes"
	"errors"

	json "github.com/go-json-experiment/json/v1"
	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A StoredPartition is the stored form of [ranking.Settings] and [ranking.Upkeep].
type StoredPartition struct {
	Settings json.RawMessage `json:"settings"`
	Upkeep   json.RawMessage `json:"upkeep"`
	Tasks    json.RawMessage `json:"tasks,omitempty"` // the one setting that may be long
}

// EncodePartition returns the stored form of a partition's settings and upkeep.
func EncodePartition(p *ranking.Partition) (StoredPartition, error) {
	var form StoredPartition
	short := p.Settings
	if short.Tasks != nil {
		form.Tasks, _ = short.Tasks.MarshalJSON() // This cannot fail: the list keeps its JSON.
		short.Tasks = nil
	}
	var settingsErr, upkeepErr error
	form.Settings, settingsErr = json.Marshal(short)
	form.Upkeep, upkeepErr = EncodeUpkeep(p)
	return form, errors.Join(settingsErr, upkeepErr)
}

// EncodeUpkeep is the part of [EncodePartition] that any commit may change.
func EncodeUpkeep(p *ranking.Partition) (json.RawMessage, error) { return json.Marshal(p.Upkeep) }

// DecodePartition fills in the settings and upkeep of p, whose ID must be set. It refuses any key or value that
// this release does not know, since the next commit would write the settings back without it.
func DecodePartition(form StoredPartition, p *ranking.Partition) error {
	p.Settings = ranking.DefaultSettings()
	err := errors.Join(decode(form.Settings, &p.Settings), decode(form.Upkeep, &p.Upkeep))
	if err == nil && len(form.Tasks) > 0 {
		p.Tasks, err = parseTasks(form.Tasks)
	}
	if err == nil {
		p.Normalize()
		err = p.Check()
	}
	if err != nil {
		return ranking.Unavailable.Errorf("contest_too_new",
			"this instance cannot read the settings of contest %s, which seem to be from a newer release (%v); "+
				"upgrade the instance", p.ID, err)
	}
	return nil
}

// decode reads a JSON object, and refuses unknown keys. Some stored rows have the object inside
// an array, so it drops any brackets around it.
func decode[T any](text []byte, value *T) error {
	decoder := json.NewDecoder(bytes.NewReader(bytes.Trim(text, "[]")))
	decoder.DisallowUnknownFields()
	return decoder.Decode(value)
}

// maxParsedTaskBytes bounds the lists in parsedTasks, with their texts.
const maxParsedTaskBytes = 32 << 20

// parsedTasks spares every read and commit of a contest the parsing of a list that seldom changes.
var parsedTasks limit.Cache[string, *ranking.TaskList] = otter.Must(&otter.Options[string, *ranking.TaskList]{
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
