package main

import (
	"encoding/json"
	"net/http"
)

// A changedReply is what a recorded request is answered today, in place of what its release said.
type changedReply struct {
	why     string // the break in CHANGELOG.md, or the wrong result that was corrected
	request string
	keyless bool
	status  int
	json    string
	// query is for a list that has grown. It narrows the request to the recorded reply, which stays as it is.
	query string
}

// changedReplies are the only replies that may differ from those of a release.
var changedReplies = []changedReply{
	{why: profilesNeedAKey, request: "GET /users/ann", keyless: true, status: 401, json: `{"code":"unauthorized"}`},
	{why: profilesNeedAKey, request: "GET /users/007", keyless: true, status: 401, json: `{"code":"unauthorized"}`},
	{why: "a series' log has a score for each source", request: "GET /contests/season/events", query: "?limit=7"},
}

const profilesNeedAKey = "GET /users/{id} needs a key"

// today returns the step with the reply that it must get now.
func (s recordedStep) today() recordedStep {
	for _, change := range changedReplies {
		if change.request == s.Method+" "+s.Path && change.keyless == s.Keyless {
			s.changedBy = change.why
			if change.query != "" {
				s.Path += change.query
				break
			}
			s.Status, s.JSON = change.status, json.RawMessage(change.json)
			if s.Status >= http.StatusBadRequest {
				s.ContentType = "application/problem+json"
			}
		}
	}
	return s
}
