package ranking

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// A Patch names settings and gives each its new value in JSON, where null
// stands for the default.
type Patch map[string]json.RawMessage

// With returns s changed by p.
func (s Settings) With(patch Patch) (Settings, error) {
	values := s.asPatch()
	maps.Copy(values, patch)
	next := DefaultSettings()
	// One at a time, so that an error can name its setting.
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if _, known := expected[name]; !known {
			return s, Invalid.Errorf("unknown_field", "%q is not a setting; the settings are %s",
				name, strings.Join(slices.Sorted(maps.Keys(expected)), ", "))
		}
		if value := string(values[name]); value == "null" || name == "keep_periods" && value == `"all"` {
			continue
		}
		if name == "tasks" { // Its errors say which task is at fault.
			var err error
			if next.Tasks, err = ParseTasks(values[name]); err != nil {
				return s, err
			}
			continue
		}
		decoder := json.NewDecoder(strings.NewReader(`{"` + name + `":` + string(values[name]) + `}`))
		decoder.DisallowUnknownFields()
		if decoder.Decode(&next) != nil {
			return s, badSetting(name)
		}
	}
	slices.Sort(next.Periods)
	next.Periods = slices.Compact(next.Periods)
	return next, next.Check()
}

// Diff returns the names of the settings in which s and other differ.
func (s Settings) Diff(other Settings) []string {
	ours, theirs := s.asPatch(), other.asPatch()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(expected)), func(name string) bool {
		return bytes.Equal(ours[name], theirs[name])
	})
}

func (s Settings) asPatch() Patch {
	var patch Patch
	text, err := json.Marshal(s)
	if err == nil {
		err = json.Unmarshal(text, &patch)
	}
	if err != nil {
		panic(err) // every field is plain data
	}
	return patch
}
