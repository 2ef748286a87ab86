package live_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

type watcher struct {
	t      *testing.T
	events *bufio.Reader
	io.Closer
}

func watch(t *testing.T, in *site.Instance, query string) watcher {
	ctx, cancel := context.WithTimeout(t.Context(), site.Patience)
	t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, in.URL+site.Contest+"/stream"+query, http.NoBody)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // the watcher is its Closer
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode)
	return watcher{t, bufio.NewReader(response.Body), response.Body}
}

func (w watcher) next() testkit.Entries {
	w.t.Helper()
	data, err := testkit.NextEvent(w.events)
	require.NoError(w.t, err)
	var page testkit.Board
	require.NoError(w.t, json.Unmarshal(data, &page))
	return page.Entries
}

func TestAStreamSendsOnlyWhatChangesItsPage(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		s.Score("A", 10)
		s.FreezeNow()
		public, jury := watch(t, s.Instance(1), ""), watch(t, s.Instance(1), "?view=live&key="+site.ReadKey)
		require.Equal(t, "1 A 10", public.next().String())
		require.Equal(t, "1 A 10", jury.next().String())
		s.Score("B", 20)
		require.Equal(t, "1 B 20, 2 A 10", jury.next().String())

		s.Put("/users/A", `{"nickname":"Ann"}`).Expect(http.StatusNoContent)
		named := public.next() // and nothing came before it for the score
		require.Equal(t, "1 A 10 Ann", named.String()+" "+named[0].Nickname)
		s.Patch(site.Contest, `{"freeze_at":null}`).Expect(http.StatusOK)
		require.Equal(t, "1 B 20, 2 A 10", public.next().String())

		s.Patch(site.Contest, `{"private":true}`).Expect(http.StatusOK)
		_, err := testkit.NextEvent(public.events)
		require.ErrorIs(t, err, io.EOF)
	})
}

func TestWatchersWhoDoNotReadBlockNobodyAndAreRemovedOnClose(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Ladder(200)
	watchers := make([]watcher, 50)
	for i := range watchers {
		watchers[i] = watch(t, s.Instance(0), "?limit=200")
	}
	require.Contains(t, s.Get("/metrics").Body, "leaderboard_stream_watchers 50\n")
	watchers[0].next()
	for i := range 3 {
		s.Score("u1", 1)
		require.EqualValues(t, fmt.Sprint(201+i), watchers[0].next()[0].Score)
	}
	for _, w := range watchers {
		require.NoError(t, w.Close())
	}
	site.Await(t, "the watchers to be forgotten", func() bool { return strings.Contains(s.Get("/metrics").Body, "leaderboard_stream_watchers 0\n") })
}
