package service

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// No transaction touches two contests, so a source cannot tell its series of a
// commit. An instance instead polls the versions of all series and sources in a
// few statements, and works out in memory which series are behind.

const (
	maxPolledContests = 100_000
	polledContestLife = time.Minute // after it was last asked for
)

func newPolledContests() *otter.Cache[string, *ranking.Contest] {
	return otter.Must(&otter.Options[string, *ranking.Contest]{
		MaximumSize: maxPolledContests, ExpiryCalculator: otter.ExpiryAccessing[string, *ranking.Contest](polledContestLife),
	})
}

// pollContests returns those of the contests that exist, and reads only the ones
// that have changed. They are shared, and must not be changed. Beside an error,
// a contest that could not be read is nil in the map.
func (s *Service) pollContests(ctx context.Context, ids []string) (map[string]*ranking.Contest, error) {
	versions, err := s.db.Versions(ctx, ids)
	if err != nil {
		return nil, err
	}
	contests := make(map[string]*ranking.Contest, len(versions))
	var changed []string
	for id, version := range versions {
		c, known := s.polledContests.GetIfPresent(id)
		if !known || c.Version != version {
			c, changed = nil, append(changed, id)
		}
		contests[id] = c
	}
	read, err := s.db.ContestsByID(ctx, changed)
	for id, c := range read {
		contests[id] = c
		s.polledContests.Set(id, c)
	}
	if err == nil { // any other has just been deleted
		maps.DeleteFunc(contests, func(_ string, c *ranking.Contest) bool { return c == nil })
	}
	return contests, err
}

// allSeries returns every series by its id, or an error.
func (s *Service) allSeries(ctx context.Context) (map[string]*ranking.Contest, error) {
	ctx, cancel := within(ctx, readTimeout)
	defer cancel()
	ids, err := s.db.ContestsWithJob(ctx, repository.JobFollow)
	if err != nil {
		return nil, err
	}
	all, err := s.pollContests(ctx, ids)
	if err != nil {
		return nil, err
	}
	return all, nil
}

// withoutIdleSeries drops the jobs of the series that have nothing to do. A
// contest that cannot be read is reported, and holds up no other series.
func (s *Service) withoutIdleSeries(ctx context.Context, jobs []repository.Job) ([]repository.Job, error) {
	var seriesIDs []string
	for _, job := range jobs {
		if job.Kind == repository.JobFollow {
			seriesIDs = append(seriesIDs, job.ContestID)
		}
	}
	series, seriesErr := s.pollContests(ctx, seriesIDs)
	sourceIDs := map[string]bool{}
	for _, c := range series {
		for i := 0; c != nil && i < len(c.Sources); i++ {
			sourceIDs[c.Sources[i].ContestID] = true
		}
	}
	sources, err := s.pollContests(ctx, slices.Collect(maps.Keys(sourceIDs)))

	idle := func(job repository.Job) bool {
		if job.Kind != repository.JobFollow {
			return false
		}
		f := follower{Service: s, series: series[job.ContestID]}
		if f.series == nil || sources == nil {
			return true
		}
		return json.Unmarshal([]byte(job.Progress), &f.following) == nil && !f.hasWork(sources)
	}
	return slices.DeleteFunc(jobs, idle), cmp.Or(seriesErr, err)
}

// hasWork reports whether a step of the series would commit anything.
func (f *follower) hasWork(sources map[string]*ranking.Contest) bool {
	begun := len(f.Sources) == len(f.series.Sources)
	behind := !begun || len(f.Backlog) > 0 || f.series.Upkeep.Summing
	for i, source := range f.series.Sources {
		from, exists := sources[source.ContestID]
		if exists && from == nil {
			return false // it cannot be read
		}
		_, name, building := f.boardOf(source, from)
		if building {
			return !f.series.Upkeep.Summing
		}
		behind = behind || name != f.Sources[i].Board || name != "" && from.Seq > f.Sources[i].Seq
	}
	return behind
}
