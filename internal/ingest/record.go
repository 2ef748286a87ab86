package ingest

import (
	"bytes"
	"cmp"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/leaderboard-dev/leaderboard/internal/wire"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A Record is one message of a queue.
type Record struct {
	Body []byte
	// ID and Time stand in for an event_id and an at that the body lacks. The ID must be the same
	// at each delivery. Time may be zero.
	ID   string
	Time time.Time
}

// A Score is a record that has been read.
type Score struct {
	ContestID string
	draft     ranking.Draft
}

type recordJSON struct {
	wire.Score
	ContestID wire.Scalar `json:"contest_id"`
	Points    wire.Scalar `json:"points"`
}

// Parse reads a record for a contest, or with "" for the one that it names. It passes over
// the fields that it does not know, which are for the queue's other readers.
func Parse(r Record, contestID string) (Score, error) {
	var body recordJSON
	if !bytes.HasPrefix(bytes.TrimSpace(r.Body), []byte("{")) {
		return Score{}, ranking.Invalid.Errorf("malformed_json", "the record must be a JSON object")
	}
	err := json.Unmarshal(r.Body, &body)
	if mistyped, ok := errors.AsType[*json.SemanticError](err); ok { // The other fields take any value.
		return Score{}, ranking.InvalidField(mistyped.JSONPointer.LastToken(), "must be true or false")
	}
	if err != nil {
		return Score{}, ranking.Invalid.Errorf("malformed_json", "the record is not valid JSON: %v", err)
	}
	contestID, contestErr := body.contest(contestID)
	d, err := body.draft()
	if d.EventID == "" {
		d.EventID, err = r.ID, cmp.Or(err, ranking.CheckID("event_id", r.ID))
	}
	if !d.AtGiven && d.TargetID == "" && !r.Time.IsZero() { // A replacement inherits its time.
		d.At, d.AtGiven, d.AtIsOfDelivery = ranking.InstantOf(r.Time), true, true
	}
	return Score{contestID, d}, cmp.Or(contestErr, err, d.Check())
}

func (r *recordJSON) contest(given string) (string, error) {
	if given != "" && !r.ContestID.Given() {
		return given, nil
	}
	named, err := r.ContestID.RequiredID("contest_id")
	if err == nil && given != "" && named != given {
		err = ranking.InvalidField("contest_id", "is %q, and this reader was told that every record is for %s", named, given)
	}
	return named, cmp.Or(err, ranking.CheckContestID(named))
}

func (r *recordJSON) draft() (ranking.Draft, error) {
	switch score := &r.Score.Score; {
	case !r.Points.Given():
		return r.Draft("score")
	case score.Given() && !areEqual(*score, r.Points):
		return ranking.Draft{}, ranking.InvalidField("score and points", "differ, and either could be meant; send one of them")
	default:
		*score = r.Points
		return r.Draft("points")
	}
}

func areEqual(a, b wire.Scalar) bool {
	x, errX := ranking.ParseDecimal("score", a.Text)
	y, errY := ranking.ParseDecimal("points", b.Text)
	return errX == nil && errY == nil && x.String() == y.String()
}
