package export

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// A UserWriter takes what is stored of one user. It keeps its own errors.
type UserWriter interface {
	Profile(ranking.Profile)
	// Contest begins the part about one contest, with the user's rows there. Their events follow.
	Contest(p *ranking.Partition, isDeleted bool, rows *ranking.Record)
	Event(*ranking.Partition, *ranking.Event)
}

// ExportUser writes all that an erasure of a user would delete. Each contest is read at its own moment.
func (e *Exporter) ExportUser(ctx context.Context, userID string, w UserWriter) error {
	release, err := e.takeSlot(true)
	if err != nil {
		return err
	}
	defer release()
	ctx, cancel := context.WithTimeout(ctx, exportTimeout)
	defer cancel()
	byUser, err := e.profiles.Stored(ctx, []string{userID})
	if err != nil {
		return err
	}
	if profile, has := byUser[userID]; has {
		w.Profile(profile)
	}
	partitionIDs, err := e.db.ContestsOf(ctx, userID)
	for i := 0; i < len(partitionIDs) && err == nil; i++ {
		err = e.exportUserIn(ctx, partitionIDs[i], userID, w)
	}
	return err
}

func (e *Exporter) exportUserIn(ctx context.Context, partitionID, userID string, w UserWriter) error {
	isDeleted := false
	write := func(snapshot *repository.Snapshot) error {
		rows, err := snapshot.RowsOfUser(userID)
		if err != nil {
			return err
		}
		w.Contest(snapshot.Partition, isDeleted, rows)
		return snapshot.EachEventOf(userID, func(event *ranking.Event) { w.Event(snapshot.Partition, event) })
	}
	err := e.store.ReadCancelable(ctx, partitionID, write)
	if isDeleted = ranking.IsNoContest(err); isDeleted {
		err = e.db.ReadDeleted(ctx, partitionID, write)
	}
	if ranking.IsNoContest(err) { // Its purge has just ended.
		return nil
	}
	return err
}
