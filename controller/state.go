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

// A rendering is a page as JSON. It is made once for all the requests that share the page.
type rendering struct {
	body         *payload
	settingsHash func() uint64
}

func render(p *read.Page) rendering {
	return read.RenderOnce(p, func(p *read.Page) rendering {
		c := p.Contest
		return rendering{renderPage(p), sync.OnceValue(func() uint64 {
			text, _ := marshal(c.Settings) // Settings cannot fail to encode.
			return xxhash.Sum64(text)
		})}
	})
}

// stateOpening returns the text that replaces a page's opening brace, and adds the field state.
func stateOpening(p *read.Page, now ranking.Instant) []byte {
	passed := func(at *ranking.Instant) bool { return at != nil && *at <= now }
	c := p.Contest
	started := c.StartsAt == nil || passed(c.StartsAt)
	frozen := c.IsFrozen(now) && !c.IsSealed()
	return fmt.Appendf(nil, `{"state":{"settings":"%x","started":%t,"frozen":%t,"ended":%t},`,
		render(p).settingsHash(), started, frozen, passed(c.EndsAt))
}
