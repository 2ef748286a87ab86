package clics

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// This file has the objects of a feed, with only the fields that a scoreboard needs.

type contestInfo struct {
	Name           string         `json:"name"`
	FormalName     string         `json:"formal_name"`
	Start          optionalTime   `json:"start_time"` // null while a countdown is paused
	Duration       relativeTime   `json:"duration"`
	FreezeDuration relativeTime   `json:"scoreboard_freeze_duration"`
	Penalty        penaltyMinutes `json:"penalty_time"`
	ScoreboardType string         `json:"scoreboard_type"`
	MainGroupID    string         `json:"main_scoreboard_group_id"`
}

func (c contestInfo) check() error {
	switch {
	case c.ScoreboardType == "score":
		return errors.New("the contest is scored by points, and only pass-fail contests can be followed")
	case c.Duration <= 0:
		return errors.New("the contest has no duration")
	}
	return nil
}

type state struct {
	Started      optionalTime `json:"started"`
	Frozen       optionalTime `json:"frozen"`
	Ended        optionalTime `json:"ended"`
	Thawed       optionalTime `json:"thawed"`
	Finalized    optionalTime `json:"finalized"`
	EndOfUpdates optionalTime `json:"end_of_updates"`
}

// An object is a member of a collection.
type object interface {
	id() string
	check() error
}

type identified struct {
	ID string `json:"id"`
}

func (o identified) id() string   { return o.ID }
func (o identified) check() error { return ranking.CheckID("id", o.ID) }

type judgementType struct {
	identified
	Solved  bool `json:"solved"`
	Penalty bool `json:"penalty"`
}

func (t judgementType) outcome() outcome {
	if t.Solved || t.Penalty {
		return outcome{ranking.Judged, t.Solved}
	}
	return outcome{verdict: ranking.Ignored}
}

type problem struct {
	identified
	Label   string `json:"label"`
	Name    string `json:"name"`
	RGB     string `json:"rgb"`
	Ordinal int    `json:"ordinal"`
}

type group struct {
	identified
	Name   string `json:"name"`
	Hidden bool   `json:"hidden"`
	// SortOrder is DOMjudge's. It ranks the groups of each sort order apart, and the lowest are the contestants.
	SortOrder *int `json:"sortorder"`
}

type team struct {
	identified
	Name        string   `json:"name"`
	DisplayName string   `json:"display_name"`
	GroupIDs    []string `json:"group_ids"`
	Hidden      bool     `json:"hidden"`
}

type submission struct {
	identified
	TeamID      string        `json:"team_id"`
	ProblemID   string        `json:"problem_id"`
	ContestTime *relativeTime `json:"contest_time"`
	Time        optionalTime  `json:"time"` // by the wall clock
}

func bySubmissionTime(a, b *member[submission]) int {
	return cmp.Or(cmp.Compare(*a.value.ContestTime, *b.value.ContestTime), a.order-b.order)
}

func (s submission) check() error {
	if s.ContestTime == nil {
		return errors.New("the submission has no contest_time")
	}
	return cmp.Or(s.identified.check(), ranking.CheckID("problem_id", s.ProblemID))
}

type judgement struct {
	identified
	SubmissionID string `json:"submission_id"`
	TypeID       string `json:"judgement_type_id"` // empty until there is a verdict
	// A reader who may not see the whole verdict gets only this.
	SimplifiedTypeID string `json:"simplified_judgement_type_id"`
	// A judge system sets one of these to false in a judgement that a rejudging has withdrawn.
	Current *bool `json:"current"`
	Valid   *bool `json:"valid"`
}

func (j judgement) isWithdrawn() bool {
	return j.Current != nil && !*j.Current || j.Valid != nil && !*j.Valid
}

// An optionalTime is a moment. Its zero value is not set.
type optionalTime struct {
	at    ranking.Instant
	isSet bool
}

func timeAt(at ranking.Instant) optionalTime { return optionalTime{at, true} }

// earlier returns the earlier of two times. One that is not set counts as the later.
func earlier(a, b optionalTime) optionalTime {
	if !a.isSet || b.isSet && b.at < a.at {
		return b
	}
	return a
}

func (t optionalTime) MarshalJSON() ([]byte, error) {
	if !t.isSet {
		return []byte("null"), nil
	}
	return t.at.MarshalJSON()
}

// UnmarshalJSON also takes the zones +01 and +0100, which judge systems write and RFC 3339 does not allow.
func (t *optionalTime) UnmarshalJSON(text []byte) error {
	if string(text) == "null" || string(text) == `""` {
		*t = optionalTime{}
		return nil
	}
	for _, zone := range []string{"Z07:00", "Z07", "Z0700"} {
		if parsed, err := time.Parse(`"2006-01-02T15:04:05`+zone+`"`, string(text)); err == nil {
			*t = timeAt(ranking.InstantOf(parsed))
			return nil
		}
	}
	return fmt.Errorf("%.60s is not a time like 2026-02-19T09:00:00.000+01", text)
}

type relativeTime time.Duration

var relativeTimeForm = regexp.MustCompile(`^"(-?\d{1,6}):(\d\d):(\d\d(?:\.\d+)?)"$`)

func (t *relativeTime) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	if !relativeTimeForm.Match(text) {
		return fmt.Errorf("%.60s is not a length of time like 4:59:59.873", text)
	}
	d, err := time.ParseDuration(relativeTimeForm.ReplaceAllString(string(text), "${1}h${2}m${3}s"))
	*t = relativeTime(d.Truncate(time.Microsecond)) // An instant is no finer.
	return err
}

// penaltyMinutes is a number in older feeds, and a length of time in newer ones.
type penaltyMinutes int64

var defaultPenalty = penaltyMinutes(ranking.DefaultSettings().PenaltyMinutes)

func (p *penaltyMinutes) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		*p = penaltyMinutes(n)
		return nil
	}
	var t relativeTime
	err := json.Unmarshal(text, &t)
	*p = penaltyMinutes(time.Duration(t) / time.Minute)
	return err
}
