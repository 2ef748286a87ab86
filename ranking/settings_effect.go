package ranking

import "slices"

// checkEffect refuses a change that takes a setting from its default and would do nothing, since
// whoever asks for it expects other results than they would get. A setting that is only
// left over passes, so that ending a freeze or the periods needs no other change.
func (s *Settings) checkEffect(next *Settings) error {
	unusual := DefaultSettings().Diff(*next)
	for _, name := range s.Diff(*next) {
		if why := next.whyIdle(name); why != "" && slices.Contains(unusual, name) {
			return InvalidField(name, "would do nothing %s; leave it out", why)
		}
	}
	return nil
}

// notInSeries lists the settings that act on posted scores, on imports or on periods.
var notInSeries = []string{
	"day_starts_at", "keep_periods", "max_score", "min_score", "penalty_minutes",
	"seal_after", "season", "show_pending", "task_boards", "time_zone",
}

// whyIdle says what keeps a setting from having any effect, or returns "". The setting time_zone
// needs no periods, because an import reads its times in that zone.
func (s *Settings) whyIdle(name string) string {
	switch {
	case s.IsSeries() && slices.Contains(notInSeries, name):
		return "in a series, which only adds up the boards of its sources"
	case name == "penalty_minutes" && s.Operator != ICPC:
		return "without the operator icpc"
	case (name == "keep_periods" || name == "day_starts_at") && len(s.Periods) == 0:
		return "without periods"
	case name == "season" && !slices.Contains(s.Periods, Seasonal):
		return `without "seasonal" in periods`
	case name == "seal_after" && len(s.Periods) == 0 && s.EndsAt == nil:
		return "without periods or ends_at"
	case name == "show_pending" && s.FreezeAt == nil:
		return "without freeze_at"
	}
	return ""
}
