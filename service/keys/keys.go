// Package keys issues and revokes the keys that organisers hand out (keys.go), and
// checks them without a round trip (held.go).
package keys

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// maxKeysOfContest is far more than a contest has volunteers. A crowd of viewers shares one key.
const maxKeysOfContest = 500

// A key reads lbk_SECRET_CONTEST. It names its contest so that one shard can find it.
const prefix = "lbk_"

// contestOf returns the contest that a key names, and false for any text that was never issued.
func contestOf(key string) (string, bool) {
	rest, isIssued := strings.CutPrefix(key, prefix)
	_, contestID, _ := strings.Cut(rest, "_")
	return contestID, isIssued && ranking.CheckContestID(contestID) == nil
}

// Issue stores a new key with the contest, role, label and expiry of k. It returns the key itself, which is not kept.
func (ks *Keys) Issue(ctx context.Context, k ranking.IssuedKey) (_ ranking.IssuedKey, key string, err error) {
	key = prefix + rand.Text() + "_" + k.ContestID
	k.Digest, k.IssuedAt = ranking.DigestOf(key), ks.store.Now()
	if err := k.Check(); err != nil {
		return k, "", err
	}
	ctx, cancel := store.WithOwnTimeout(ctx, store.WriteTimeout)
	defer cancel()
	return k, key, ks.db.IssueKey(ctx, k, maxKeysOfContest)
}

// List returns the keys of a contest that have not expired, oldest first.
func (ks *Keys) List(ctx context.Context, contestID string) (keys []ranking.IssuedKey, err error) {
	err = ks.store.ReadInQueue(ctx, queue, contestID, store.ReadTimeout, func(s *repository.Snapshot) (err error) {
		keys, err = s.IssuedKeys()
		return err
	})
	now := ks.store.Now()
	keys = slices.DeleteFunc(keys, func(k ranking.IssuedKey) bool { return k.HasExpired(now) })
	slices.SortFunc(keys, func(a, b ranking.IssuedKey) int {
		return cmp.Or(cmp.Compare(a.IssuedAt, b.IssuedAt), cmp.Compare(a.ID(), b.ID()))
	})
	return keys, err
}

// Revoke deletes a key. Other instances stop taking it within [trustedFor].
func (ks *Keys) Revoke(ctx context.Context, contestID, keyID string) error {
	ctx, cancel := store.WithOwnTimeout(ctx, store.WriteTimeout)
	defer cancel()
	revoked, err := ks.db.RevokeKey(ctx, contestID, keyID)
	ks.held.Invalidate(revoked.Digest)
	return err
}
