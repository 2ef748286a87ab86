package importer

import (
	"cmp"
	"errors"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/importer/results"
)

// FileOptions returns what a contest settles about the reading of a file. The zone is that
// of times which have none, and "" stands for the contest's.
func FileOptions(contest *ranking.Partition, zone string) (results.Options, error) {
	o := results.Options{
		Columns:   results.Columns{Further: &results.FurtherColumns{}},
		LowerWins: contest.Order == ranking.Ascending, Discards: contest.BestTasks > 0, Decimals: contest.Decimals,
	}
	for _, t := range contest.Tiebreaks {
		if t.Name != ranking.OwnScores {
			o.Columns.Tiebreaks = append(o.Columns.Tiebreaks, results.TiebreakColumn{Name: t.Name, Decimals: t.Decimals})
		}
	}
	var known bool
	if o.Zone, known = ranking.LoadZone(cmp.Or(zone, contest.TimeZone)); !known {
		return o, errors.New("--time-zone must be an IANA name such as Europe/Paris")
	}
	return o, nil
}
