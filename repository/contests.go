package repository

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// contestsAfter matches the contests with ids above id. It matches only the first partition
// of each, which has the contest's id.
func contestsAfter(id string) condition {
	return where("contest_id > ? AND contest_id NOT LIKE '%/%'", id)
}

// Contests returns up to limit contests with ids above after, in order, without their tasks.
func (db *DB) Contests(ctx context.Context, after string, limit int) ([]*ranking.Partition, error) {
	query := db.reads.WithContext(ctx).Table("contests")
	return listPartitions(query.Where(contestsAfter(after)).Order("contest_id").Limit(limit), withoutTasks)
}

// PublicContests is [DB.Contests] without the private ones, which it does not read.
func (db *DB) PublicContests(ctx context.Context, after string, limit int) ([]*ranking.Partition, error) {
	query := db.reads.WithContext(ctx).Table("?", where(db.using("contests", "contests_listed")))
	query = query.Where("listed = TRUE").Where(contestsAfter(after))
	return listPartitions(query.Order("contest_id").Limit(limit), withoutTasks)
}

// VisibleContests is [DB.PublicContests] with the private ones whose ids match
// any of some patterns, in which * stands for any text.
func (db *DB) VisibleContests(
	ctx context.Context, patterns []string, after string, limit int,
) ([]*ranking.Partition, error) {
	if len(patterns) == 0 {
		return db.PublicContests(ctx, after, limit)
	}
	terms := []condition{where("listed = TRUE")}
	for _, pattern := range patterns {
		terms = append(terms, where("contest_id LIKE ?", strings.ReplaceAll(pattern, "*", "%")))
	}
	var visible []*ranking.Partition
	for len(visible) < limit {
		query := db.reads.WithContext(ctx).Table("contests").Where(contestsAfter(after))
		query = query.Where(where("(?)", join(terms, " OR ")))
		page, err := listPartitions(query.Order("contest_id").Limit(limit), withoutTasks)
		if err != nil {
			return nil, err
		}
		for _, p := range page {
			after = p.ID
			// LIKE lets more through: its _ is any character, and SQLite's ignores case.
			if !p.Private || matchesAny(patterns, p.ID) {
				visible = append(visible, p)
			}
		}
		if len(page) < limit {
			break
		}
	}
	return visible[:min(limit, len(visible))], nil
}

func matchesAny(patterns []string, id string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, id) // A malformed pattern matches nothing.
		return matches
	})
}
