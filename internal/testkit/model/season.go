package model

import (
	"maps"
	"path"
	"slices"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// A Season is a series that gives points by place, and whose ties are shared.
type Season struct {
	Rules
	Points  []int64  `json:"points"`
	Sources []Source `json:"sources"`
}

// A Source is one board of a contest.
type Source struct {
	ContestID string `json:"contest_id"`
	Period    string `json:"period,omitempty"`
	Task      string `json:"task,omitempty"`
	Weight    int64  `json:"weight"`
}

func (s Source) cellID() string {
	return path.Join(s.ContestID, s.Period, s.Task)
}

// Standing returns each user's entry, with its cells. All the sources must be boards of the one contest.
func (season Season) Standing(of *Contest) map[string]testkit.Entry {
	series := Contest{Rules: season.Rules, Order: "desc", Operator: "set", Ties: "shared"}
	series.TaskOrder = nil
	latest := map[string]string{}
	for _, source := range season.Sources {
		series.TaskOrder = append(series.TaskOrder, source.cellID())
		for _, e := range of.Standing(Board{Period: source.Period, Task: source.Task}, true) {
			hasScore := slices.ContainsFunc(slices.Collect(maps.Values(e.Tasks)), func(c testkit.Cell) bool {
				return c.Attempts > 0
			})
			if e.Rank == 0 || e.Rank > len(season.Points) || !hasScore {
				continue
			}
			series.Scores = append(series.Scores, &Score{
				User: e.UserID, Task: source.cellID(), Score: season.Points[e.Rank-1] * source.Weight,
				Values: Values{"place": 100 * int64(e.Rank)},
			})
			latest[e.UserID] = max(latest[e.UserID], e.AchievedAt)
		}
	}
	entries := map[string]testkit.Entry{}
	for _, e := range series.Standing(Board{}, true) {
		e.AchievedAt = latest[e.UserID]
		entries[e.UserID] = e
	}
	return entries
}
