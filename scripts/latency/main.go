// Latency asks for random users' ranks, one at a time, and prints a sample for
// scripts/report. Unlike wrk it waits for its last reply and for a least number
// of them, which matters when one takes seconds.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"time"
)

// The timeout is longer than the service's own for a slow query.
var client = &http.Client{Timeout: 2 * time.Minute}

func main() {
	board := flag.String("board", "", "URL of a seeded leaderboard")
	users := flag.Int("users", 0, "number of users on it")
	source := flag.String("source", "ranges", "count or ranges")
	duration := flag.Duration("duration", 10*time.Second, "least time to go on for")
	requests := flag.Int("requests", 1, "least number of requests")
	flag.Parse()
	if *users < 1 || *requests < 1 {
		log.Fatal("-users and -requests must be at least 1")
	}

	var millis []float64
	began := time.Now()
	for len(millis) < *requests || time.Since(began) < *duration {
		took, err := timeRank(*board, *source, *users)
		if err != nil {
			log.Fatal(err)
		}
		millis = append(millis, took.Seconds()*1000)
	}

	slices.Sort(millis)
	percentile := func(p int) float64 { return millis[len(millis)*p/100] }
	err := json.NewEncoder(os.Stdout).Encode(map[string]any{
		"operation": *source, "users": *users, "connections": 1,
		"requests": len(millis), "seconds": time.Since(began).Seconds(),
		"p50_ms": percentile(50), "p95_ms": percentile(95), "p99_ms": percentile(99),
	})
	if err != nil {
		log.Fatal(err)
	}
}

// timeRank times one request, and checks its reply once the clock has stopped.
func timeRank(board, source string, users int) (time.Duration, error) {
	userID := "u" + strconv.Itoa(1+rand.IntN(users))
	url := board + "/" + userID + "?source=" + source

	began := time.Now()
	reply, err := client.Get(url)
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return 0, err
	}
	took := time.Since(began)

	if reply.StatusCode != http.StatusOK || !isRank(body, userID, users) {
		return 0, fmt.Errorf("%s answered %d, with no rank among %d users: %s", url, reply.StatusCode, users, body)
	}
	return took, nil
}

func isRank(body []byte, userID string, users int) bool {
	var reply struct {
		Total int `json:"total"`
		Entry struct {
			Rank   int    `json:"rank"`
			UserID string `json:"user_id"`
		} `json:"entry"`
	}
	return json.Unmarshal(body, &reply) == nil && reply.Total == users &&
		reply.Entry.UserID == userID && 1 <= reply.Entry.Rank && reply.Entry.Rank <= users
}
