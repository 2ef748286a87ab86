package partition_test

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/partition"
)

const (
	sealed       = site.Contest + "/sealed"
	week, inWeek = "2025-W36", "2025-09-02T10:00:00Z"
)

// copyContest seals a contest, copies it and unseals the copy.
func copyContest(s *site.Site, from, to string, partitions int) {
	sealAndCopy(s, from, to, partitions)
	s.Delete("/contests/" + to + "/sealed").Expect(http.StatusNoContent)
}

func sealAndCopy(s *site.Site, from, to string, partitions int) {
	s.Put("/contests/"+from+"/sealed", "").Expect(http.StatusNoContent)
	finished, err := s.Instance(0).Service.Copier.Copy(s.T.Context(), partition.CopyRequest{From: from, To: to, Partitions: partitions, Progress: func(int) {}})
	require.NoError(s.T, err)
	require.True(s.T, finished)
}

func TestACopyKeepsTheOrderOfExactTies(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"periods":["weekly"],"partitions":1,"starts_at":"2025-01-01T00:00:00Z"}`)
		for i := range 8 {
			s.Post(site.Scores, fmt.Sprintf(`{"user_id":"u%d","score":1,"at":%q,"metadata":{"n":%[1]d}}`, i, inWeek)).Result()
			s.Put(fmt.Sprint(site.Contest, "/entrants/idle", i), `{"listed":true}`).Expect(http.StatusNoContent)
		}
		s.Put(sealed+"?period="+week, "").Expect(http.StatusNoContent)
		copyContest(s, "c", "wide", 2)
		copyContest(s, "wide", "wider", 4)
		for _, query := range []string{"/leaderboard?metadata=true&period=" + week, "/leaderboard?offset=3"} {
			require.Equal(t, s.Read(site.Contest+query).Entries, s.Read("/contests/wider"+query).Entries, query)
		}
		require.Equal(t, s.Get(site.Contest+"/export?metadata=true").Body, s.Get("/contests/wider/export?metadata=true").Body)
		require.Equal(t, 6, s.Read("/contests/wider/leaderboard/u5").Entry.Rank)
		require.Equal(t, 6, s.Post("/contests/wider/scores?rank=true", site.ScoreJSON("u5", 0)).Result().Entry.Rank)

		s.Delete("/contests/wider/sealed?period=" + week).Expect(http.StatusNoContent)
		s.Patch("/contests/wider", `{"ties":"earliest_shared"}`).Expect(http.StatusOK)
		require.Equal(t, 1, s.Read("/contests/wider/leaderboard/u5").Entry.Rank)
	})
}

func TestACopyKeepsTiebreaksAndWhoIsUnranked(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"partitions":1,"order":"asc","tiebreaks":[{"name":"wins"},{"name":"score","by":"last_first"}]}`)
	for i := range 16 {
		const score = `{"user_id":"u%d","task":"R%d","score":2,"tiebreaks":{"wins":%d}}`
		s.Post(site.Scores, fmt.Sprintf(score, i%9, i/9, i%4)).Result()
	}
	for _, user := range []string{"u1", "idle"} {
		s.Put(site.Contest+"/entrants/"+user, `{"unranked":true,"listed":true}`).Expect(http.StatusNoContent)
	}
	copyContest(s, "c", "wide", 3)
	for _, path := range []string{"/export?format=jsonl&tasks=true", "/entrants"} {
		require.Equal(t, s.Get(site.Contest+path).Body, s.Get("/contests/wide"+path).Body, path)
	}
	require.Equal(t, s.Read(site.Board).Entries, s.WholeBoard("/contests/wide/leaderboard?limit=3"))
	require.EqualValues(t, "100", s.Read("/contests/wide/leaderboard/u8").TopPercent)
}

func TestACopyKnowsOfAReplacementInAnotherPartition(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Create(`{"partitions":1}`)
	other := "B"
	for n := ranking.Partitions(2); n.OfUser(other) == n.OfUser("A"); {
		other += "B"
	}
	s.Post(site.Scores, `{"user_id":"A","score":1,"event_id":"first"}`).Result()
	s.Post(site.Scores, `{"user_id":"A","score":2,"event_id":"second","replaces":"first"}`).Result()
	s.Post(site.Scores, `{"user_id":"`+other+`","score":3,"event_id":"third","replaces":"second"}`).Result()
	s.Post(site.Scores, `{"user_id":"A","score":4,"event_id":"void"}`).Result()
	s.Put(site.Scores+"/void/void", "").Expect(http.StatusNoContent)
	s.Post(site.Scores, `{"user_id":"`+other+`","score":5,"event_id":"fourth","replaces":"third"}`).Result()
	copyContest(s, "c", "wide", 2)
	for _, id := range []string{"first", "second"} {
		problem := s.Post("/contests/wide/scores", `{"user_id":"A","score":9,"replaces":"`+id+`"}`).Problem(http.StatusConflict)
		require.Equal(t, "already_replaced", problem.Code)
	}
	s.Post("/contests/wide/scores", `{"user_id":"A","score":6,"replaces":"void"}`).Result()
	require.Equal(t, "1 A 6, 2 "+other+" 5", s.Read("/contests/wide/leaderboard").Entries.String())
}

func TestAnErasureReachesEventsThatACopyIsCarrying(t *testing.T) {
	s := site.Cached(t)
	s.Create(`{"partitions":1}`)
	run := func(ctx context.Context) error {
		_, err := s.Instance(0).Service.Copier.Copy(ctx, partition.CopyRequest{From: "c", To: "wide", Partitions: 2, Progress: func(int) {}})
		return err
	}
	require.NoError(t, run(t.Context()))
	s.Score("jane", 1)

	// The copy reads her score, and then waits for the lock of her new partition while she is erased.
	waiting, copied := make(chan struct{}), make(chan error, 1)
	target := ranking.PartitionID("wide", ranking.Partitions(2).OfUser("jane"))
	_, err := s.Instance(0).DB.Write(t.Context(), target, func(*repository.Tx) error {
		announce := sync.OnceFunc(func() { close(waiting) })
		go func() { copied <- run(repository.WithWaitHook(t.Context(), func(repository.Wait) { announce() })) }()
		<-waiting
		s.Delete("/users/jane?erase=true").Expect(http.StatusNoContent)
		return repository.ErrUnchanged
	})
	require.NoError(t, err)
	require.NoError(t, <-copied)
	require.Zero(t, s.Count("events WHERE user_id = 'jane'"))
}

func TestADroppedWeekThatASeriesNamesCanBeCorrectedAndCopied(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	weekEnd := time.Date(2025, 9, 8, 0, 0, 0, 0, time.UTC)
	s.SetClock(weekEnd)
	s.Create(`{"periods":["weekly"],"keep_periods":1,"partitions":1}`)
	s.ScoreAt("cheat", 9, inWeek)
	s.ScoreAt("A", 1, inWeek)
	const sources = `{"sources":[{"contest_id":%q,"period":"` + week + `","weight":1}]}`
	s.Put("/contests/season", fmt.Sprintf(sources, "c")).Expect(http.StatusCreated)
	s.SetClock(weekEnd.AddDate(0, 1, 0))
	s.FinishJobs()
	s.Get(site.Board + "?period=" + week).Problem(http.StatusGone)
	s.Put(sealed+"?period="+week, "").Expect(http.StatusNoContent)
	s.Put(site.Contest+"/disqualified/cheat?period="+week, "").Expect(http.StatusNoContent)
	s.FinishJobs()
	require.Equal(t, "1 A 1", s.Read("/contests/season/leaderboard").Entries.String())

	sealAndCopy(s, "c", "wide", 2)
	s.FinishJobs()
	s.Patch("/contests/season", fmt.Sprintf(sources, "wide")).Expect(http.StatusOK)
	s.Delete(site.Contest).Expect(http.StatusNoContent)
	s.FinishJobs()
	require.Equal(t, "1 A 1", s.Read("/contests/season/leaderboard").Entries.String())
}
