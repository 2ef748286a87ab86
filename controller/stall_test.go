package controller_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/controller"
	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// A largeSite has 1,000 users with the longest profiles, so that a page of
// them all is 3 MB. It is served as the command serves it.
type largeSite struct {
	*site.Site
	addr string
}

func newLargeSite(t *testing.T) largeSite {
	testkit.SkipIfShort(t, "it moves megabytes, and waits seconds for a stalled client to be dropped")
	s := site.SQLite(t)
	s.Instance(0).DB.Shape.Entries = 256
	s.Create(`{}`)
	s.Ladder(1000)
	profile := fmt.Sprintf(`"nickname":%q,"avatar_url":"https://example.com/%s"`, strings.Repeat("😀", 200), strings.Repeat("x", 2000))
	for first := 1; first <= 1000; first += 250 {
		users := make([]string, 250)
		for i := range users {
			users[i] = fmt.Sprintf(`{"user_id":"u%d",%s}`, first+i, profile)
		}
		s.Check = nil // validating such large bodies is slow
		s.Post("/users/batch", `{"users":[`+strings.Join(users, ",")+`]}`).Expect(http.StatusNoContent)
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	server := &http.Server{Handler: s.Router}
	go func() { _ = controller.Serve(server, listener) }() // it ends with Close
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return largeSite{s, listener.Addr().String()}
}

func (s largeSite) send(request string) net.Conn {
	conn, err := net.Dial("tcp", s.addr)
	require.NoError(s.T, err)
	s.T.Cleanup(func() { _ = conn.Close() })
	require.NoError(s.T, conn.SetDeadline(time.Now().Add(4*site.Patience)))
	_, err = io.WriteString(conn, request)
	require.NoError(s.T, err)
	return conn
}

// An unreadReply needs no closing, as its connection is closed with the test.
type unreadReply struct {
	StatusCode int
	Body       io.Reader
}

// stall asks for a path with no key, and reads only the head of the reply.
func (s largeSite) stall(path string) unreadReply {
	conn := s.send("GET " + path + " HTTP/1.1\r\nHost: test\r\n\r\n")
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(s.T, err)
	s.T.Cleanup(func() { _ = conn.Close(); _ = response.Body.Close() }) // in this order, or the rest would be read
	return unreadReply{response.StatusCode, response.Body}
}

// stallUntilFull adds stalled readers until the server refuses one or hangs up
// on the first. Which comes first depends on the speed of the machine.
func (s largeSite) stallUntilFull(path string, readers int) (first unreadReply) {
	first = s.stall(path)
	require.Equal(s.T, http.StatusOK, first.StatusCode)
	for range readers {
		if s.stall(path).StatusCode != http.StatusOK {
			break
		}
	}
	return first
}

func (s largeSite) awaitPublic(path string) {
	// A try builds megabytes even if it is refused, so tries are further apart than those of site.Await.
	require.Eventually(s.T, func() bool {
		reply, err := s.Public().With("Accept-Encoding", "identity").Try(http.MethodGet, path, "")
		return assert.NoError(s.T, err) && reply.Status == http.StatusOK
	}, site.Patience, 25*site.Poll, "room for %s", path)
}

// readSlowly takes 32 KB ten times a second until finish is closed. It goes by real time, as the server's deadline does.
func readSlowly(body io.Reader, finish <-chan struct{}) error {
	for {
		select {
		case <-finish:
			_, err := io.Copy(io.Discard, body)
			return err
		case <-time.After(100 * time.Millisecond):
		}
		if _, err := io.CopyN(io.Discard, body, 32<<10); err != nil {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
	}
}

func TestStalledReadersAreDisconnectedAndASlowOneIsNot(t *testing.T) {
	t.Parallel()
	s, page := newLargeSite(t), site.Board+"?limit=1000"
	slow, finish, slowErr := s.stall(page), make(chan struct{}), make(chan error, 1)
	require.Equal(t, http.StatusOK, slow.StatusCode)
	go func() { slowErr <- readSlowly(slow.Body, finish) }()
	first := s.stallUntilFull(page, 30)

	require.Len(t, s.Get(page).Board().Entries, 1000, "a caller with a key has room of its own")
	require.Len(t, s.Public().Get(site.Board).Board().Entries, 50, "a smaller reply fits beside the large ones")
	s.awaitPublic(page)
	_, err := io.Copy(io.Discard, first.Body)
	require.Error(t, err, "the first to stall was dropped")
	close(finish)
	require.NoError(t, <-slowErr)
}

func TestStalledExportsAreDisconnectedAndDoNotBlockCallersWithAKey(t *testing.T) {
	t.Parallel()
	s, export := newLargeSite(t), site.Contest+"/export"
	first := s.stallUntilFull(export, 32)

	s.Get(export).Expect(http.StatusOK)
	s.awaitPublic(export)
	_, err := io.Copy(io.Discard, first.Body)
	require.Error(t, err, "the first to stall was dropped")
}

func TestStalledUploadsAreDisconnected(t *testing.T) {
	t.Parallel()
	s := newLargeSite(t)
	request := fmt.Sprintf("POST %s/batch HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s",
		site.Scores, testkit.APIKey, 1<<20, strings.Repeat(" ", 100_000))
	answers := make(chan string, 20)
	for range cap(answers) {
		conn := s.send(request)
		go func() {
			status, _ := bufio.NewReader(conn).ReadString('\n')
			answers <- status
		}()
	}
	s.Score("A", 1)
	select {
	case status := <-answers:
		require.Regexp(t, `^HTTP/1.1 (400|503)`, status)
	case <-time.After(site.Patience):
		require.Fail(t, "every stalled upload has kept its place")
	}
	site.Await(t, "room for a large body", func() bool {
		return s.Post(site.Scores, site.ScoreJSON("A", 1)+strings.Repeat(" ", 1_000_000)).Status == http.StatusOK
	})
}

func TestLargePublicStreamsAreLimitedAndDoNotBlockOthers(t *testing.T) {
	t.Parallel()
	s := newLargeSite(t)
	refusal := 0
	for offset := 0; refusal == 0; offset++ {
		require.Less(t, offset, 30, "there is no limit to the large pages that are watched")
		response := s.stall(fmt.Sprint(site.Contest, "/stream?limit=1000&offset=", offset))
		if response.StatusCode != http.StatusOK {
			refusal = response.StatusCode
		}
		go func() { _, _ = io.Copy(io.Discard, response.Body) }()
	}
	require.Equal(t, http.StatusTooManyRequests, refusal)
	require.Len(t, s.Get(site.Contest+"/stream?limit=1000").Board().Entries, 1000)
	require.Len(t, s.Public().Get(site.Contest+"/stream?limit=10").Board().Entries, 10)
}
