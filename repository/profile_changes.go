package repository

import (
	"context"
	"database/sql"
	"hash/crc32"
	"iter"
	"math/rand/v2"
)

// An instance that holds a million profiles cannot read them all again every second. So users are
// divided into buckets, and the table profile_changes says of each bucket whether it has changed.
//
// On Vitess no transaction can span a profile and its bucket. A writer therefore adds a random number
// to the bucket's column begun before its change, and the same number to ended after it. While the two
// differ, a change may be under way. Sums of random numbers do not repeat after a restore, as counts would.

// ProfileBuckets is how many buckets there are. Stored rows depend on it, and on [BucketOf].
const ProfileBuckets = 4096

// BucketOf returns a user's bucket.
func BucketOf(userID string) int { return int(crc32.ChecksumIEEE([]byte(userID)) % ProfileBuckets) }

// A ProfileChange is a row of profile_changes. A bucket that has never changed has the zero value.
type ProfileChange struct{ Begun, Ended int64 }

// ProfileChanges reads every bucket.
func (db *DB) ProfileChanges(ctx context.Context) (*[ProfileBuckets]ProfileChange, error) {
	changes := new([ProfileBuckets]ProfileChange)
	query := db.reads.WithContext(ctx).Raw("SELECT bucket, begun, ended FROM profile_changes")
	var bucket uint
	var change ProfileChange
	err := eachRow(query, func(rows *sql.Rows) error {
		err := rows.Scan(&bucket, &change.Begun, &change.Ended)
		changes[bucket%ProfileBuckets] = change
		return err
	})
	return changes, translate(err)
}

// changeProfiles announces a change of some users' profiles, makes it, and announces its end.
// A change that has failed may still be running in the database, so it is left without an end.
func (db *DB) changeProfiles(ctx context.Context, userIDs iter.Seq[string], change func() error) error {
	const addUp = "# = # + NEW(#)"
	var isTouched [ProfileBuckets]bool
	for id := range userIDs {
		isTouched[BucketOf(id)] = true
	}
	// A BIGINT has room for more than a hundred billion of these.
	amount := 1 + rand.Int64N(1<<26)
	begin, end := rowList{layout: profileChangesTable}, rowList{layout: profileChangesTable}
	for bucket := range isTouched { // Statements that lock their rows in one order cannot deadlock.
		if isTouched[bucket] {
			begin.add(bucket, amount, 0)
			end.add(bucket, 0, amount)
		}
	}
	if err := db.upsertOnEachShard(ctx, begin, addUp); err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	return db.upsertOnEachShard(ctx, end, addUp)
}
