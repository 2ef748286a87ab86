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
		if ruleOf(name).isDefault(values[name]) {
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
		if decoder.Decode(&next) != nil || ruleOf(name).refusesZero && next.asPatch()[name] == nil {
			return s, badSetting(name)
		}
	}
	s.letFollow(&next, patch)
	next.Normalize()
	return next, next.Check()
}

func (rule *settingRule) isDefault(value json.RawMessage) bool {
	return string(value) == "null" || rule.takesAll && string(value) == `"all"`
}

// letFollow sets the defaults that depend on other settings. Such a setting gets its default if
// the patch asks for that, or does not name it while it has the default of the old settings.
func (s Settings) letFollow(next *Settings, patch Patch) {
	unusual := s.defaultsFor().Diff(s)
	for i := range settingRules {
		rule := &settingRules[i]
		value, isNamed := patch[rule.name]
		if rule.follows != nil && (rule.isDefault(value) || !isNamed && !slices.Contains(unusual, rule.name)) {
			rule.follows(next)
		}
	}
}

// defaultsFor returns the defaults that go with the order and the operator of s.
func (s Settings) defaultsFor() Settings {
	defaults := DefaultSettings()
	defaults.Order, defaults.Operator = s.Order, s.Operator
	for _, rule := range settingRules {
		if rule.follows != nil {
			rule.follows(&defaults)
		}
	}
	return defaults
}

// Normalize gives the settings one spelling for each meaning, so that [Settings.Diff] finds only real changes.
func (s *Settings) Normalize() {
	slices.Sort(s.Periods)
	s.Periods = slices.Compact(s.Periods)
	s.fillTiebreaks()
	s.fillWeights()
	// A reply leaves out missing_tasks only where a request that did so would get the same rule.
	// A contest that was stored without it has the rule zero in either order.
	switch {
	case s.Order == Ascending && s.MissingTasks == "":
		s.MissingTasks = MissingZero
	case s.Order != Ascending && s.MissingTasks == MissingZero:
		s.MissingTasks = ""
	}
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
