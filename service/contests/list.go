package contests

import (
	"context"
	"iter"
	"strings"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// listQueue is the store's queue for reads of the list of contests, which belong to no one contest.
const listQueue = "/contests"

// All yields the contests with ids above after, in order, or an error.
func (m *Manager) All(ctx context.Context, after string) iter.Seq2[*ranking.Partition, error] {
	const perQuery = 200
	return func(yield func(*ranking.Partition, error) bool) {
		for {
			contests, err := m.list(ctx, after, perQuery)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, c := range contests {
				after = c.ID
				if !yield(c, nil) {
					return
				}
			}
			if len(contests) < perQuery {
				return
			}
		}
	}
}

func (m *Manager) list(ctx context.Context, after string, limit int) ([]*ranking.Partition, error) {
	defer store.TraceDatabase(ctx, time.Now())
	ctx, cancel := store.WithOwnTimeout(ctx, store.ReadTimeout)
	defer cancel()
	return m.db.Contests(ctx, after, limit)
}

func (m *Manager) visible(
	ctx context.Context, private []string, after string, limit int,
) (list []*ranking.Partition, more bool, err error) {
	err = m.store.Query(ctx, listQueue, func(ctx context.Context) (err error) {
		list, err = m.db.VisibleContests(ctx, private, after, limit+1)
		return err
	})
	return list[:min(limit, len(list))], len(list) > limit, err
}

// Search returns up to limit contests, with ids above after, whose id or title contains a text. It
// searches the public contests, and the private ones whose ids match a pattern in private. last is the
// value of after for the next page, or "" at the end. Titles have no index, so a page ends early after a
// few thousand contests.
func (m *Manager) Search(
	ctx context.Context, text string, private []string, after string, limit int,
) (list []*ranking.Partition, last string, err error) {
	const maxQueries, perQuery = 5, 1000
	text = ranking.FoldName(text)
	if text == "" {
		list, more, err := m.visible(ctx, private, after, limit)
		if more {
			last = list[len(list)-1].ID
		}
		return list, last, err
	}
	for range maxQueries {
		page, more, err := m.visible(ctx, private, after, perQuery)
		for _, c := range page {
			if strings.Contains(ranking.FoldName(c.ID), text) || strings.Contains(ranking.FoldName(c.Title), text) {
				if len(list) == limit {
					return list, after, nil
				}
				list = append(list, c)
			}
			after = c.ID
		}
		if !more {
			return list, "", err
		}
	}
	return list, after, nil
}
