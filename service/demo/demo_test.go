package demo

import (
	"log/slog"
	"maps"
	"slices"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/storetest"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/contests"
	"github.com/leaderboard-dev/leaderboard/service/jobs"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/profiles"
	"github.com/leaderboard-dev/leaderboard/service/read"
	"github.com/leaderboard-dev/leaderboard/service/series"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

func newDemo(t *testing.T) *Demo {
	db, st := storetest.Open(t, nil)
	users, updater, longLogs := profiles.New(db, st), series.New(db, st), write.NewLongLogs(st)
	reader, spreader := read.New(st, partition.NewRouter(st), nil, db.Memory, users, nil), partition.NewSpreader(db, st)
	writer := write.New(st, partition.NewRouter(st), reader, spreader, longLogs, 1000, prometheus.ObserverFunc(func(float64) {}))
	t.Cleanup(writer.Close)
	manager := contests.New(db, st, spreader, updater, jobs.New(db, st, nil, updater, spreader, longLogs, slog.Default()))
	return New(st, manager, writer, reader, users, slog.Default())
}

func userIDs(rows []read.Row) (ids []string) {
	for _, row := range rows {
		ids = append(ids, row.UserID)
	}
	return ids
}

func TestTheDemoMovesItsOwnUsersAndKeepsOthersProfiles(t *testing.T) {
	ctx, d := t.Context(), newDemo(t)
	existing := ranking.User{ID: "demo-1", Profile: ranking.Profile{Nickname: "Was here first"}}
	require.NoError(t, d.profiles.Save(ctx, []ranking.User{existing}))
	ours, err := d.Prepare(ctx)
	require.NoError(t, err)
	require.True(t, ours)
	kept, err := d.profiles.User(ctx, existing.ID)
	require.NoError(t, err)
	require.Equal(t, existing, kept)

	visitor := ranking.Draft{Kind: ranking.KindScore, UserID: "mary", Score: ranking.Decimal{Units: 99999}}
	_, err = d.writer.Submit(ctx, demoContest, ranking.Request{Drafts: []ranking.Draft{visitor}})
	require.NoError(t, err)
	leaders := func() []read.Row {
		page, err := d.reader.Read(ctx, read.Query{ContestID: demoContest, Tasks: true}, ranking.Window{Limit: demoLeaders})
		require.NoError(t, err)
		require.EqualValues(t, demoUsers+1, page.Total)
		return page.Rows
	}
	first := leaders()
	require.NotEmpty(t, first[1].Profile.Nickname)
	require.Len(t, first[1].Cells, len(demoTasks))
	for range 30 {
		before := leaders()
		require.NoError(t, d.play(ctx))
		require.NotEqual(t, userIDs(before), userIDs(leaders()), "every play moves a row")
	}
	require.Equal(t, first[0], leaders()[0])

	season := func() (lastRace map[string]ranking.Values) {
		page, err := d.reader.Read(ctx, read.Query{ContestID: seasonContest, Tasks: true}, ranking.Window{Limit: 50})
		require.NoError(t, err)
		require.Len(t, page.Rows, seasonDrivers)
		require.True(t, page.Rows[seasonDrivers-1].IsUnranked())
		require.Len(t, page.Contest.Dropped(page.Rows[0].Cells), 2)
		lastRace = map[string]ranking.Values{}
		for _, row := range page.Rows {
			lastRace[row.UserID] = row.Cells["Finale"].Values
		}
		return lastRace
	}
	for range 5 {
		before := season()
		require.NoError(t, d.overtake(ctx))
		after := season()
		require.NotEqual(t, before, after)
		require.ElementsMatch(t, slices.Collect(maps.Values(before)), slices.Collect(maps.Values(after)),
			"each place still has one driver")
	}
}
