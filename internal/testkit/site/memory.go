package site

import (
	"net/http"
)

// AwaitInMemory reads a board of the contest until an instance answers from its memory for
// every partition. The query chooses the board, and may be empty.
func (s *Site) AwaitInMemory(in *Instance, query string) {
	s.T.Helper()
	Await(s.T, "the board to be in memory", func() bool {
		before := in.Service.Reader.MemoryReads()
		// Nobody has this id, and only a whole board can tell that.
		in.Get(Board + "?user_id=nobody&" + query).Expect(http.StatusOK)
		in.Get(Board + "?offset=100000&" + query).Expect(http.StatusOK)
		return in.Service.Reader.MemoryReads() > before && in.DB.Memory.Usage().Filling == 0
	})
}
