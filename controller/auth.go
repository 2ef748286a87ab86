package controller

import (
	"crypto/sha256"
	"crypto/subtle"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A keyring holds digests, so that comparing takes the same time for a key of
// any length.
type keyring [][sha256.Size]byte

func newKeyring(keys []string) keyring {
	ring := make(keyring, len(keys))
	for i, key := range keys {
		ring[i] = sha256.Sum256([]byte(key))
	}
	return ring
}

func (ring keyring) has(key string) bool {
	if key == "" {
		return false
	}
	digest, found := sha256.Sum256([]byte(key)), 0
	for i := range ring {
		found |= subtle.ConstantTimeCompare(digest[:], ring[i][:])
	}
	return found == 1
}

func bearer(c *exchange) string {
	scheme, key, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(key)
}

// keyed lets only the callers with an API key through to a handler.
func (a *api) keyed(h handler) handler {
	return func(c *exchange) error {
		if c.keyed = a.apiKeys.has(bearer(c)); !c.keyed {
			return ranking.Unauthorized.Errorf("unauthorized", "this route needs the header Authorization: Bearer KEY, with an API key")
		}
		return h(c)
	}
}

// trusts reports whether a reader holds a key. Only a read key may be in the
// URL, where proxies and browsers would record it.
func (a *api) trusts(c *exchange) bool {
	key := bearer(c)
	c.keyed = a.apiKeys.has(key) || a.readKeys.has(key) || a.readKeys.has(c.query.Get("key"))
	if c.keyed {
		c.Writer.Header()["Cache-Control"] = revalidatePrivately
	}
	return c.keyed
}

// trusted lets only the callers with an API key or a read key through to a handler.
func (a *api) trusted(h handler) handler {
	return func(c *exchange) error {
		if !a.trusts(c) {
			return ranking.NeedsReadKey("this route")
		}
		return h(c)
	}
}
