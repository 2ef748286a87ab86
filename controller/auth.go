package controller

import (
	"crypto/sha256"
	"crypto/subtle"
	"strings"

	"github.com/gin-gonic/gin"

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

func bearer(c *gin.Context) string {
	scheme, key, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(key)
}

func (a *api) needAPIKey(c *gin.Context) error {
	if !a.apiKeys.has(bearer(c)) {
		return ranking.Unauthorized.Errorf("unauthorized", "this route needs the header Authorization: Bearer KEY, with an API key")
	}
	exchangeOf(c).keyed = true
	return nil
}

// trusts reports whether a reader holds a key. Only a read key may be in the
// URL, where proxies and browsers would record it.
func (a *api) trusts(p *params) bool {
	key := bearer(p.c)
	trusted := a.apiKeys.has(key) || a.readKeys.has(key) || a.readKeys.has(p.query.Get("key"))
	if trusted {
		exchangeOf(p.c).keyed = true
		p.c.Writer.Header()["Cache-Control"] = revalidatePrivately
	}
	return trusted
}

func (a *api) needReadKey(c *gin.Context) error {
	if !a.trusts(readParams(c)) {
		return ranking.NeedsReadKey("this route")
	}
	return nil
}
