package read_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// held starts two instances that both hold a board of u1 to u200 in memory. The cache has only its leader.
func held(t *testing.T, start func(*testing.T) *site.Site) *site.Site {
	s := start(t)
	if len(s.Instances) == 1 {
		s.Instances = append(s.Instances, s.Start())
	}
	s.Create(`{"cache_size":1,"operator":"set"}`)
	s.Ladder(200)
	for _, in := range s.Instances {
		s.AwaitInMemory(in, "")
	}
	return s
}

func eachHeld(t *testing.T, test func(*testing.T, *site.Site)) {
	t.Run("mysql+redis", func(t *testing.T) { test(t, held(t, site.Cached)) })
	t.Run("sqlite", func(t *testing.T) { test(t, held(t, site.SQLite)) })
}

// entryFromMemory reads a rank that the second instance must answer from its memory.
func entryFromMemory(s *site.Site, user string) testkit.Entry {
	s.T.Helper()
	in := s.Instance(1)
	before := in.Service.Reader.MemoryReads()
	entry := in.Public().Get(site.Board + "/" + user).Board().Entry
	require.Greater(s.T, in.Service.Reader.MemoryReads(), before, "memory did not answer")
	return entry
}

func TestMemoryShowsAnotherInstancesWriteAtOnce(t *testing.T) {
	eachHeld(t, func(t *testing.T, s *site.Site) {
		for step := range 20 {
			s.Score("u150", 100+step)
			require.Equal(t, 102-step, entryFromMemory(s, "u150").Rank)
		}
		s.Put(site.Contest+"/hidden/u2", "").Expect(http.StatusNoContent)
		require.Equal(t, 82, entryFromMemory(s, "u150").Rank)
	})
}

func TestMemoryKeepsToAFreezeAndToAPrivateContest(t *testing.T) {
	eachHeld(t, func(t *testing.T, s *site.Site) {
		s.FreezeNow()
		s.FinishJobs()
		s.Score("u150", 190)
		s.AwaitInMemory(s.Instance(1), "")
		require.Equal(t, 150, entryFromMemory(s, "u150").Rank)
		require.Equal(t, 12, s.Instance(1).Get(site.Board+"/u150?view=live").Board().Entry.Rank)
		s.Instance(1).Public().Get(site.Board + "/u150?view=live").Expect(http.StatusUnauthorized)

		s.Patch(site.Contest, `{"private":true}`).Expect(http.StatusOK)
		s.Instance(1).Public().Get(site.Board + "/u150").Expect(http.StatusUnauthorized)
	})
}

func TestMemoryFollowsAnErasureAndADeletion(t *testing.T) {
	eachHeld(t, func(t *testing.T, s *site.Site) {
		s.Delete("/users/u100?erase=true").Expect(http.StatusNoContent)
		for _, in := range s.Instances {
			in.Get(site.Board + "/u100").Expect(http.StatusNotFound)
			require.Equal(t, 149, in.Get(site.Board+"/u150").Board().Entry.Rank)
		}
		s.AwaitInMemory(s.Instance(1), "")
		require.Equal(t, 149, entryFromMemory(s, "u150").Rank)

		s.Delete(site.Contest).Expect(http.StatusNoContent)
		s.Instance(1).Get(site.Board + "/u150").Expect(http.StatusNotFound)
		s.FinishJobs()
		s.Create(`{"cache_size":1}`)
		s.Ladder(300)
		require.Equal(t, 300, s.Instance(1).Get(site.Board+"/u150").Board().Total)
	})
}

func TestMemoryFollowsARestoreWhoseVersionsRunAgain(t *testing.T) {
	s := held(t, site.Cached)
	restore := s.BackUp()
	for score := range 3 {
		s.Instance(1).Post(site.Scores, site.ScoreJSON("u150", 180+score)).Expect(http.StatusOK)
	}
	require.Equal(t, 20, entryFromMemory(s, "u150").Rank)
	time.Sleep(200 * time.Millisecond) // Real time: no switchover or restore is quicker.
	restore()
	require.Equal(t, 150, s.Instance(1).Get(site.Board+"/u150?fresh=true").Board().Entry.Rank)
	s.AwaitInMemory(s.Instance(1), "")
	s.Instance(1).Post(site.Scores, site.ScoreJSON("u150", 180)).Expect(http.StatusOK)
	restore()
	s.Score("u150", 0)
	require.Equal(t, 200, s.Instance(1).Get(site.Board+"/u150").Board().Entry.Rank)
	require.Equal(t, 200, s.Instance(1).Post(site.Scores+"?rank=true", site.ScoreJSON("u150", -1)).Result().Entry.Rank)
	require.Empty(t, s.Verify())
}

func TestARebuildReplacesWhatMemoryCopiedFromADamagedRow(t *testing.T) {
	eachHeld(t, func(t *testing.T, s *site.Site) {
		s.Alter("UPDATE scores SET score = 9999 WHERE user_id = 'u150'")
		s.Instances[1] = s.Start()
		s.AwaitInMemory(s.Instance(1), "")
		s.Alter("UPDATE scores SET score = 51 WHERE user_id = 'u150'")
		require.Empty(t, s.Rebuild(), "the row was put right by hand")
		require.Equal(t, "51", s.Instance(1).Get(site.Board+"/u150").Board().Entry.Score.String())
	})
}

func TestANameInMemoryFollowsItsProfileAndItsEntrant(t *testing.T) {
	eachHeld(t, func(t *testing.T, s *site.Site) {
		awaitName := func(want string) {
			t.Helper()
			site.Await(t, "the name "+want, func() bool { return entryFromMemory(s, "u150").Nickname == want })
		}
		awaitName("")
		s.Put("/users/u150", `{"nickname":"Ada"}`).Expect(http.StatusNoContent)
		require.Equal(t, "Ada", s.Get(site.Board+"/u150").Board().Entry.Nickname, "its own instance shows it at once")
		awaitName("Ada")
		s.Delete("/users/u150").Expect(http.StatusNoContent)
		awaitName("")
		for _, name := range []string{"Team A", "Team B", ""} {
			s.Put(site.Contest+"/entrants/u150", fmt.Sprintf(`{"name":%q}`, name)).Expect(http.StatusNoContent)
			require.Equal(t, name, entryFromMemory(s, "u150").Nickname)
			require.Equal(t, name, entryFromMemory(s, "u150").Nickname)
		}
	})
}

func TestACrowdCannotTakeMemoryPastItsBudget(t *testing.T) {
	const budget, contests = 100_000, 30
	s := site.SQLite(t)
	s.BoardMemory = budget
	in := s.Start()
	for n := range contests {
		s.Seed(fmt.Sprint("c", n), 100)
	}
	for round := range 40 {
		for n := range contests {
			require.Equal(t, 100, in.Public().Get(fmt.Sprintf("/contests/c%d/leaderboard/u7", n)).Board().Total)
			in.Public().Get(fmt.Sprintf("/contests/c%d/leaderboard/u7?division=made-up-%d", n, round)).Expect(http.StatusNotFound)
			require.LessOrEqual(t, in.DB.Memory.Usage().Bytes, int64(budget))
		}
	}
	require.Positive(t, in.Service.Reader.MemoryReads())
	require.Regexp(t, `leaderboard_memory_boards [1-9]`, in.Get("/metrics").Body)
}
