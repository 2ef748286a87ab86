package controller

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// takes lists what a writing route reads besides its path, and the zero value is nothing. All
// else is refused before the handler runs. A write must not drop a part of its request, because
// that part may have been meant to narrow it, as in DELETE /contests/c?period=2026-W51.
type takes struct {
	// parameters change what the write does. So an empty one, as from an unset variable, is refused.
	parameters []string
	// replyParameters change only the reply, and may be empty.
	replyParameters []string
	// body says that the handler calls [readBody] or [readReason], which refuse unknown fields.
	body bool
	// eventID says that the handler calls [useIdempotencyKey].
	eventID bool
}

// preconditions are the headers that would make a write conditional. No route evaluates them.
var preconditions = []string{"If-Match", "If-None-Match", "If-Unmodified-Since"}

// guard lets only the requests that have nothing else through to a handler.
func (t takes) guard(h handler) handler {
	return func(c *exchange) error {
		t.checkQuery(c)
		t.checkHeaders(c)
		if !t.body {
			t.checkNoBody(c)
		}
		if c.invalid != nil {
			return c.invalid
		}
		return h(c)
	}
}

func (t takes) checkQuery(c *exchange) {
	if len(c.query) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(c.query)) {
		switch {
		case slices.Contains(t.replyParameters, name):
		case !slices.Contains(t.parameters, name):
			c.refuse(ranking.Invalid.Errorf("unknown_parameter",
				"%.64q is not a parameter of this route, which takes %s", name, t.listParameters()))
		case slices.Contains(c.query[name], ""):
			c.refuse(ranking.InvalidField(name, "needs a value on a write"))
		}
	}
}

func (t takes) listParameters() string {
	if names := slices.Concat(t.parameters, t.replyParameters); len(names) > 0 {
		return "only " + strings.Join(names, ", ")
	}
	return "none"
}

func (t takes) checkHeaders(c *exchange) {
	for _, name := range preconditions {
		if c.Request.Header[name] != nil {
			c.refuse(ranking.InvalidField(name, "is not evaluated on a write, which would then be unconditional"))
		}
	}
	if !t.eventID && c.Request.Header[idempotencyHeader] != nil {
		c.refuse(ranking.InvalidField(idempotencyHeader,
			"is only for a single score; in a batch give each score its event_id, and elsewhere leave it out"))
	}
}

// noBody includes an empty object, since many clients cannot send less.
var noBody = regexp.MustCompile(`^\s*(\{\s*\}\s*)?$`)

// checkNoBody reads the body, since a chunked one does not state its length.
func (t takes) checkNoBody(c *exchange) {
	body, err := receiveBody(c)
	c.refuse(err)
	if !noBody.Match(body) {
		c.refuse(ranking.Invalid.Errorf("unknown_field",
			"this route takes no body; of query parameters it takes %s", t.listParameters()))
	}
}
