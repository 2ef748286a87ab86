package chaos

import (
	"database/sql"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// trimmedBatches, of 1,000 scores each, take the service several steps to trim.
	trimmedBatches = 8
	trimmedUsers   = 10
)

// killWhileTrimming fills a new contest with old scores, has it trimmed, and kills every instance after the first step.
func (d *deployment) killWhileTrimming() {
	trim := &Trimming{ID: fmt.Sprint("trimmed-", len(d.trimmings)), Scores: 1000 * trimmedBatches, Sums: map[string]int64{}}
	d.trimmings = append(d.trimmings, trim)
	path := "/contests/" + trim.ID
	d.insist(http.MethodPut, path, `{}`)
	for batch := range trimmedBatches {
		items := make([]string, 1000)
		for i := range items {
			n := 1000*batch + i
			user, points := fmt.Sprint("u", n%trimmedUsers), int64(1+n%7)
			trim.Sums[user] += points
			items[i] = fmt.Sprintf(`{"user_id":%q,"score":%d,"event_id":"e%d","at":"%sT12:00:00Z"}`, user, points, n, sealedDay)
		}
		d.insist(http.MethodPost, path+"/scores/batch", `{"scores":[`+strings.Join(items, ",")+`]}`)
	}
	d.insist(http.MethodPatch, path, `{"keep_event_days":1}`)
	d.awaitScores(trim.ID, func(left int) bool { return left < trim.Scores })
	for i := range d.instances {
		_ = d.instances[i].Load().Process.Kill() // None may go on while another is waited for.
	}
	trim.LeftAtKill = d.awaitScores(trim.ID, func(int) bool { return true })
	for i := range d.instances {
		d.kill(i)
		d.start(i)
	}
}

// awaitScores returns how many scores a contest has left, once that passes a test.
func (d *deployment) awaitScores(contestID string, passes func(int) bool) (scores int) {
	db, err := sql.Open("mysql", d.dsn)
	require.NoError(d.t, err)
	defer db.Close()
	for began := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		err := db.QueryRow("SELECT COUNT(*) FROM events WHERE contest_id = ? AND kind = 'score'", contestID).Scan(&scores)
		if err == nil && passes(scores) {
			return scores
		}
		require.Less(d.t, time.Since(began), writePatience, "contest %s has %d scores: %v", contestID, scores, err)
	}
}

// readTrimmed completes a trimming's history. An unhide works each entry out again, from what the trimming has stored.
func (d *deployment) readTrimmed(trim *Trimming) {
	path := "/contests/" + trim.ID
	d.awaitScores(trim.ID, func(left int) bool { return left == 0 })
	for user := range trim.Sums {
		d.insist(http.MethodPut, path+"/hidden/"+user, "")
		d.insist(http.MethodDelete, path+"/hidden/"+user, "")
	}
	for _, e := range d.insist(http.MethodGet, path+"/leaderboard?fresh=true", "").Board().Entries {
		trim.Entries = append(trim.Entries, entryOf(e))
	}
}
