package ranking

import (
	"cmp"
	"slices"
)

// ruleOf returns the row of a setting, or nil if there is no such setting.
func ruleOf(name string) *settingRule {
	if i := slices.IndexFunc(settingRules, func(rule settingRule) bool { return rule.name == name }); i >= 0 {
		return &settingRules[i]
	}
	return nil
}

func badSetting(name string) error { return InvalidField(name, "must be %s", ruleOf(name).takes) }

// Check refuses settings that cannot be ranked by.
func (s *Settings) Check() error {
	for i := range settingRules {
		if rule := &settingRules[i]; rule.valid != nil && !rule.valid(s) {
			return badSetting(rule.name)
		}
	}
	switch {
	case s.Season == nil && s.hasSeasons():
		return InvalidField("season", "is required by the periods seasonal, and must be %s", ruleOf("season").takes)
	case s.Operator.isJudges() && s.StartsAt == nil:
		return InvalidField("starts_at", "is required by the operator %s, which counts minutes from it", s.Operator)
	case s.Operator.isJudges() && s.Order == Ascending:
		return InvalidField("order", "must be desc under the operator %s", s.Operator)
	case s.Operator == ICPC && s.Format == FormatTime:
		return InvalidField("format", "cannot be time under the operator icpc, whose scores count solved tasks")
	case s.Operator.isJudges() && s.MissingTasks == MissingLast:
		return InvalidField("missing_tasks", "cannot be last under the operator %s, "+
			"where a wrong answer would then be worth more than a solve", s.Operator)
	case s.MinTasks > maxListedCells && s.listsCells():
		return InvalidField("min_tasks", "must be at most %d with tiebreaks by countback or last_first, "+
			"since no user may then have more cells", maxListedCells)
	}
	return cmp.Or(
		s.checkPartitions(), s.checkSeries(), s.checkTiebreaks(), s.checkFullScores(), s.checkDecay(),
		checkName("title", s.Title),
	)
}

func (s *Settings) checkPartitions() error {
	if !s.Partitions.Several() {
		return nil
	}
	for _, rule := range settingRules {
		if rule.notWithPartitions != nil && rule.notWithPartitions(s) {
			return NotWithPartitions("the setting " + rule.name)
		}
	}
	return nil
}

// checkEffect refuses a change that takes a setting from its default and would do nothing, since
// whoever asks for it expects other results than they would get. A setting that is only
// left over passes, so that ending a freeze or the periods needs no other change.
func (s *Settings) checkEffect(next *Settings) error {
	unusual := next.defaultsFor().Diff(*next)
	for _, name := range s.Diff(*next) {
		switch rule := ruleOf(name); {
		case !slices.Contains(unusual, name):
		case rule.notInSeries && next.IsSeries():
			return InvalidField(name,
				"would do nothing in a series, which only adds up the boards of its sources; leave it out")
		case rule.needs.isMet != nil && !rule.needs.isMet(next):
			return InvalidField(name, "would do nothing without %s; leave it out", rule.needs.name)
		}
	}
	return nil
}
