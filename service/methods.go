package service

import (
	"context"
	"io"
	"iter"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/results"
)

// Read returns a selection from a board: its top, a page, a rank or some friends.
func (s *Service) Read(ctx context.Context, q BoardQuery, selection ranking.Selection) (*Page, error) {
	return s.reader.Read(ctx, q, selection)
}

// Submit appends a request's events to a contest's log, all or none. It returns
// after the commit, when every instance's reads show them.
func (s *Service) Submit(ctx context.Context, contestID string, r ranking.Request) (Receipt, error) {
	return s.writer.Submit(ctx, contestID, r)
}

// Divisions lists up to limit divisions with ids above after that have entries, and whether more follow.
func (s *Service) Divisions(ctx context.Context, q BoardQuery, after string, limit int) ([]string, bool, error) {
	return s.reader.Divisions(ctx, q, after, limit)
}

// Search finds the users of a board by id or by name.
func (s *Service) Search(ctx context.Context, q BoardQuery, sought Sought) (Found, error) {
	return s.reader.Search(ctx, q, sought)
}

// SearchContests is [Service.PublicContests] for those whose id or title contains a text, and adds
// the private ones whose ids match a pattern. It may give up before it has limit. last is the id to
// go on after, or "" at the end.
func (s *Service) SearchContests(
	ctx context.Context, text string, private []string, after string, limit int,
) (list []*ranking.Contest, last string, err error) {
	return s.contests.Search(ctx, text, private, after, limit)
}

// Now is the time by which the service judges starts, freezes and periods.
func (s *Service) Now() ranking.Instant { return s.store.Now() }

// Tasks sums up the tasks that a contest lists, on one board.
func (s *Service) Tasks(ctx context.Context, q BoardQuery) (Tasks, error) {
	return s.reader.Tasks(ctx, q)
}

// History returns the totals of some users over time, or with none those of a board's leaders.
func (s *Service) History(ctx context.Context, q BoardQuery, userIDs []string) (*History, error) {
	return s.reader.History(ctx, q, userIDs)
}

// Entrants returns up to limit users who have a status in a contest, with ids from one on.
func (s *Service) Entrants(ctx context.Context, contestID, from string, limit int) ([]ranking.Record, error) {
	return s.feed.Entrants(ctx, contestID, from, limit)
}

// Watch yields a page at once and then at least once a second, until ctx ends or there is an error.
func (s *Service) Watch(ctx context.Context, q BoardQuery, selection ranking.Selection) iter.Seq2[*Page, error] {
	return s.streams.Watch(ctx, q, selection)
}

// Events returns part of a contest's log.
func (s *Service) Events(ctx context.Context, q FeedQuery) (*ranking.Contest, []ranking.Event, error) {
	return s.feed.Events(ctx, q)
}

// Hidden returns up to limit hidden users with ids above after, and whether more follow.
func (s *Service) Hidden(ctx context.Context, contestID, after string, limit int) (ids []string, more bool, err error) {
	return s.feed.Hidden(ctx, contestID, after, limit)
}

// Contest returns a contest as last committed. The caller must not change it.
func (s *Service) Contest(ctx context.Context, id string) (*ranking.Contest, error) {
	return s.store.Contest(ctx, id)
}

// AllContests yields the contests with ids above after, in order, or an error.
func (s *Service) AllContests(ctx context.Context, after string) iter.Seq2[*ranking.Contest, error] {
	return s.contests.All(ctx, after)
}

// PublicContests returns up to limit contests with ids above after, and whether more follow.
func (s *Service) PublicContests(ctx context.Context, after string, limit int) (list []*ranking.Contest, more bool, err error) {
	return s.contests.Public(ctx, after, limit)
}

// EnsureContest creates a contest, or checks that the existing one agrees with the settings named.
func (s *Service) EnsureContest(ctx context.Context, id string, p ranking.Patch) (c *ranking.Contest, created bool, err error) {
	return s.contests.Ensure(ctx, id, p)
}

// Configure changes a contest's settings.
func (s *Service) Configure(ctx context.Context, id string, p ranking.Patch) (*ranking.Contest, error) {
	return s.contests.Configure(ctx, id, p)
}

// Seal makes the boards of a period final, or with "" all those of the contest.
func (s *Service) Seal(ctx context.Context, id, period string) error {
	return s.contests.Seal(ctx, id, period)
}

// Unseal undoes Seal, and has the boards catch up with the log.
func (s *Service) Unseal(ctx context.Context, id, period string) error {
	return s.contests.Unseal(ctx, id, period)
}

// DeleteContest makes a contest disappear at once, and has its rows purged.
func (s *Service) DeleteContest(ctx context.Context, id string) error {
	return s.contests.Delete(ctx, id)
}

// CopyContest copies a contest's log into a new one with more partitions, or goes on with that.
// It reports whether it has finished, which it can only once the original is sealed.
func (s *Service) CopyContest(ctx context.Context, c Copy) (finished bool, err error) {
	return s.contests.Copy(ctx, c)
}

// InGame calls fn, and again after creating [GameContest] if that was missing.
func (s *Service) InGame(ctx context.Context, fn func() error) error {
	return s.contests.InGame(ctx, fn)
}

// User returns a user's profile as last committed.
func (s *Service) User(ctx context.Context, id string) (ranking.User, error) {
	return s.profiles.User(ctx, id)
}

// SaveUsers stores profiles, or none if any is refused.
func (s *Service) SaveUsers(ctx context.Context, users []ranking.User) error {
	return s.profiles.Save(ctx, users)
}

// DeleteUser deletes a profile. The user's scores stay.
func (s *Service) DeleteUser(ctx context.Context, id string) error { return s.profiles.Delete(ctx, id) }

// Erase removes every trace of a user. After a failure the caller must repeat it.
func (s *Service) Erase(ctx context.Context, userID string) error { return s.eraser.Erase(ctx, userID) }

// RunJobs does background work until ctx ends. Any number of instances may do so at once.
func (s *Service) RunJobs(ctx context.Context) { s.jobs.Run(ctx) }

// CatchUpOnJobs does the background work that is due, until none is left or ctx ends. It is for a
// process that cannot keep [Service.RunJobs] running, and leaves nothing running itself.
func (s *Service) CatchUpOnJobs(ctx context.Context) error { return s.jobs.CatchUp(ctx) }

// StepJobs takes one step of every job that is due, and reports whether any has more to do at once.
func (s *Service) StepJobs(ctx context.Context) (more bool, err error) { return s.jobs.StepAll(ctx) }

// Audit compares all that is derived from a contest's log with that log. Faults are
// reported, and are not errors.
func (s *Service) Audit(ctx context.Context, a Audit) error { return s.auditor.Run(ctx, a) }

// CheckImport reads a whole file and writes nothing. It calls progress for each row.
func (s *Service) CheckImport(
	ctx context.Context, contest *ranking.Contest, file *results.File, o ImportOptions, progress func(rows int),
) (*Import, error) {
	return s.importer.Check(ctx, contest, file, o, progress)
}

// Export writes a whole board as it is at one moment. w should be a file, and not a slow client.
func (s *Service) Export(ctx context.Context, q BoardQuery, format ExportFormat, w io.Writer) error {
	return s.exporter.Export(ctx, q, format, w)
}

// ExportWithBOM is Export with a byte order mark first, for Excel.
func (s *Service) ExportWithBOM(ctx context.Context, q BoardQuery, format ExportFormat, w io.Writer) error {
	return s.exporter.ExportWithBOM(ctx, q, format, w)
}

// FollowCLICS applies a judge system's event feed to a contest as it arrives, until the feed or ctx ends.
func (s *Service) FollowCLICS(ctx context.Context, contestID string, feed io.Reader, warn func(string)) (Followed, error) {
	return s.follower.Follow(ctx, contestID, feed, warn)
}

// PrepareDemo fills the demo's contest, and reports false if a real contest has its id.
func (s *Service) PrepareDemo(ctx context.Context) (bool, error) { return s.demo.Prepare(ctx) }

// RunDemo keeps scores moving in the demo's contest until ctx ends.
func (s *Service) RunDemo(ctx context.Context) { s.demo.Run(ctx) }

// Seed gives the users u1 to uN one score each. It can be run again after an interruption.
func (s *Service) Seed(ctx context.Context, contestID string, users int, progress func(users int)) error {
	return s.seeder.Seed(ctx, contestID, users, progress)
}
