package ranking

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"
)

// A Patch names settings and gives each its new value in JSON, where null
// stands for the default.
type Patch map[string]json.RawMessage

// With returns the settings as a patch changes them.
func (s Settings) With(patch Patch) (Settings, error) {
	values := s.asPatch()
	maps.Copy(values, patch)
	next := DefaultSettings()
	// One at a time, so that an error can name its setting.
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if ruleOf(name) == nil {
			return s, Invalid.Errorf("unknown_field", "%q is not a setting; the settings are %s",
				name, strings.Join(allSettings(), ", "))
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

// SettingNames are in alphabetical order.
type SettingNames []string

func allSettings() (names SettingNames) {
	for _, rule := range settingRules {
		names = append(names, rule.name)
	}
	slices.Sort(names)
	return names
}

// DropBoards reports whether a change of these settings may leave boards that must be deleted.
func (names SettingNames) DropBoards() bool {
	return slices.ContainsFunc(names, func(name string) bool { return ruleOf(name).dropsBoards })
}

// MatterToSeries reports whether a change of these settings in a source may take a board from a series.
func (names SettingNames) MatterToSeries() bool {
	return slices.ContainsFunc(names, func(name string) bool { return ruleOf(name).mattersToSeries })
}

func (names SettingNames) timeSeals() bool {
	return slices.ContainsFunc(names, func(name string) bool { return ruleOf(name).timesSeals })
}

// Diff returns the names of the settings in which s and other differ.
func (s Settings) Diff(other Settings) SettingNames {
	ours, theirs := s.asPatch(), other.asPatch()
	return slices.DeleteFunc(allSettings(), func(name string) bool {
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
