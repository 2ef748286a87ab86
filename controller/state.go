package controller

import (
	"fmt"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

// With state=true a page also says under which settings it was read, and which of the
// contest's times have passed. A client can then change its banner together with its
// rows, and needs neither to poll the settings nor to trust its own clock.

// A rendering is what the requests that share a page share.
type rendering struct {
	body         *payload
	settingsHash func() uint64
}

func render(p *read.Page) rendering {
	return read.RenderOnce(p, func(p *read.Page) rendering {
		c := p.Contest
		return rendering{renderPage(p), sync.OnceValue(func() uint64 {
			text, _ := marshal(c.Settings) // They are plain data.
			return xxhash.Sum64(text)
		})}
	})
}

// stateOpening takes the place of the brace that opens a page.
func stateOpening(p *read.Page, now ranking.Instant) []byte {
	passed := func(at *ranking.Instant) bool { return at != nil && *at <= now }
	c := p.Contest
	return fmt.Appendf(nil, `{"state":{"settings":"%x","started":%t,"frozen":%t,"ended":%t},`,
		render(p).settingsHash(), c.StartsAt == nil || passed(c.StartsAt), c.IsFrozen(now) && !c.IsSealed(), passed(c.EndsAt))
}
