package controller_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAScoreThatWasGivenToAnotherUserIsNotReplacedTwice(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		verdict := func(user string, score int, replaces string) string {
			return fmt.Sprintf(`{"user_id":%q,"score":%d,"event_id":"v%[2]d","replaces":%q}`, user, score, replaces)
		}
		expectReplaced := func(path, body string) {
			t.Helper()
			require.Equal(t, "already_replaced", s.Post(path, body).Problem(http.StatusConflict).Code)
		}
		s.Post(scores, `{"user_id":"A","score":1,"event_id":"v1"}`).Result()
		expectReplaced(scores+"/batch", batchJSON([]string{verdict("B", 2, "v1"), verdict("A", 3, "v1")}))
		s.Post(scores, verdict("B", 2, "v1")).Result()
		expectReplaced(scores, verdict("A", 3, "v1"))
		expectReplaced(scores, verdict("C", 3, "v1"))

		s.Post(scores, verdict("C", 4, "v2")).Result()
		s.Post(scores, verdict("C", 5, "v4")).Result()
		expectReplaced(scores, verdict("A", 3, "v1"))
		s.expectBoard("1 C 5")

		// Once no replacement counts, the original can be replaced again, once.
		s.Put(scores+"/v5/void", "").Expect(http.StatusNoContent)
		s.Post(scores, verdict("D", 6, "v1")).Result()
		expectReplaced(scores, verdict("A", 3, "v1"))
		s.Delete(board + "/D").Expect(http.StatusNoContent)
		s.Post(scores, verdict("A", 3, "v1")).Result()
		s.expectBoard("1 A 3")
		require.Empty(t, s.audit(false))
	})
}
