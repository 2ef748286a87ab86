package controller

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

// A problem is an error as RFC 9457 shapes it.
type problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
	Index  *int   `json:"index,omitzero"` // of the refused item of a batch
	// Counted lists the items of a refused batch that other partitions have committed.
	Counted []int `json:"counted,omitempty"`
	// Header has the names of the columns of a refused file.
	Header []string `json:"header,omitempty"`
}

var statuses = map[ranking.ErrorKind]int{
	ranking.Invalid:      http.StatusBadRequest,
	ranking.Unauthorized: http.StatusUnauthorized,
	ranking.Forbidden:    http.StatusForbidden,
	ranking.NotFound:     http.StatusNotFound,
	ranking.Conflict:     http.StatusConflict,
	ranking.Gone:         http.StatusGone,
	ranking.TooLarge:     http.StatusRequestEntityTooLarge,
	ranking.Busy:         http.StatusTooManyRequests,
	ranking.Unavailable:  http.StatusServiceUnavailable,
}

// A batchError comes from a route whose body is a list in this field.
type batchError struct {
	field string
	err   error
}

func (e batchError) Error() string { return e.err.Error() }
func (e batchError) Unwrap() error { return e.err }

// problemOf is the one place where an error gets its status.
func problemOf(err error) problem {
	known, ok := errors.AsType[*ranking.Error](err)
	if !ok {
		return problem{
			Status: http.StatusInternalServerError, Code: "internal",
			Detail: "the server failed; its log has the cause under this reply's X-Request-Id",
		}
	}
	p := problem{Status: statuses[known.Kind], Code: known.Code, Detail: known.Detail + httpAdvice(known)}
	if file, ok := errors.AsType[headerError](err); ok {
		p.Header = file.header
	}
	batch, inBatch := errors.AsType[batchError](err)
	if item, ok := errors.AsType[*ranking.ItemError](err); ok && inBatch {
		p.Index = &item.Index
		p.Detail = fmt.Sprintf("%s[%d]: %s", batch.field, item.Index, p.Detail)
	}
	if partly, ok := errors.AsType[*write.PartlyCounted](err); ok && inBatch {
		p.Counted = partly.Counted
		p.Detail += "; the items in counted, which other partitions took, have counted all the same"
	}
	return p
}

// httpAdvice returns the end of the message for an error whose fix is a route or a header. Package
// ranking, which makes those errors, knows nothing of HTTP.
func httpAdvice(e *ranking.Error) string {
	switch {
	case ranking.IsNoContest(e):
		return "; create it with PUT /contests/" + e.Subject
	case e.Kind == ranking.Unauthorized && e.Subject != "":
		return ": send Authorization: Bearer KEY, or a read key as ?key="
	}
	return ""
}

func writeProblem(c *exchange, p problem) {
	switch p.Status {
	case http.StatusUnauthorized:
		c.Header("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		c.Header("Retry-After", "1")
	}
	p.Type = "about:blank"
	p.Title = http.StatusText(p.Status)
	c.Writer.Header()["Cache-Control"] = noStore
	body, _ := marshal(p) // nothing in a problem can fail to encode
	send(c, p.Status, problemType, body)
}
