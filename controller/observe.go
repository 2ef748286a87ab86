package controller

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

const maxRequestIDBytes = 128

// An exchange is one request while it is served: Gin's context, and what is known of it.
type exchange struct {
	*gin.Context
	ctx             context.Context // of the request, with its trace
	requestID       string
	start           time.Time
	trace           store.Trace
	inHeader, inURL Grants // of the keys that the caller has shown
	grants          Grants // those of them that count on this route
	keyed           bool   // the request counts against the allowances of callers with a key

	query   url.Values
	invalid error // the first fault in the request; see params.go

	buffer                replyBuffer
	budgets               *budgets
	bodyClaim, replyClaim *limit.Claim // nil unless the body or the reply is large
}

// Header values that every reply shares.
var (
	anyOrigin      = []string{"*"}
	exposedHeaders = []string{"ETag, Retry-After, Server-Timing, X-Cache, X-Request-Id"}
	noSniff        = []string{"nosniff"}
)

// A handler writes a reply or returns an error, never both.
type handler func(*exchange) error

// handle gives each request its id and its trace, turns its error or panic into a reply, and logs it.
func (a *api) handle(h handler) gin.HandlerFunc {
	return func(ginContext *gin.Context) {
		c := &exchange{
			Context:   ginContext,
			requestID: requestID(ginContext.GetHeader("X-Request-Id")),
			start:     time.Now(),
			buffer:    a.buffer,
			budgets:   a.budgets,
		}
		c.ctx = store.WithTrace(c.Request.Context(), &c.trace)
		c.parseQuery()

		header := c.Writer.Header()
		header["X-Request-Id"] = []string{c.requestID}
		header["X-Content-Type-Options"] = noSniff
		header["Cache-Control"] = noStore // A handler may replace this.
		// These do not depend on Origin, so a cached reply is good for any page.
		header["Access-Control-Expose-Headers"] = exposedHeaders
		header["Access-Control-Allow-Origin"] = anyOrigin

		err := panics.Catch(func() error {
			if err := a.checkKeys(c); err != nil {
				return err
			}
			return c.explainRefusal(h(c))
		})
		if errors.Is(err, panics.ErrPanicked) {
			c.Abort() // Gin would go on to the handler behind an added middleware.
		}
		if err != nil && !c.Writer.Written() {
			writeProblem(c, problemOf(err))
		}
		c.bodyClaim.Release()
		c.replyClaim.Release()
		a.metrics.count(c)
		a.logRequest(c, err)
	}
}

// requestID keeps a proxy's id if it is safe in a header and in a log.
func requestID(given string) string {
	unsafe := func(r rune) bool { return r <= ' ' || r > '~' }
	if given != "" && len(given) <= maxRequestIDBytes && !strings.ContainsFunc(given, unsafe) {
		return given
	}
	return strconv.FormatUint(rand.Uint64()|1<<63, 16)
}

// logRequest names the route and not the URL, which may hold a key or the id
// of a user who is later erased.
func (a *api) logRequest(c *exchange, err error) {
	level := slog.LevelDebug
	status := c.Writer.Status()
	if status >= http.StatusInternalServerError {
		level = slog.LevelError
	} else if status >= http.StatusBadRequest {
		level = slog.LevelInfo
	}
	if !a.log.Enabled(c.ctx, level) {
		return
	}
	attrs := []slog.Attr{
		slog.String("request_id", c.requestID),
		slog.String("method", c.Request.Method),
		slog.String("route", c.FullPath()),
		slog.String("contest_id", c.Param("id")),
		slog.Int("status", status),
		slog.Duration("took", time.Since(c.start)),
	}
	if err != nil {
		attrs = append(attrs, slog.String("code", problemOf(err).Code))
		if level == slog.LevelError {
			attrs = append(attrs, slog.String("error", err.Error()))
		}
	}
	a.log.LogAttrs(c.ctx, level, "request", attrs...)
}

// setTraceHeaders must be called before the body is written.
func setTraceHeaders(c *exchange) {
	header := c.Writer.Header()
	if c.trace.Cache != "" {
		header["X-Cache"] = []string{string(c.trace.Cache)}
	}
	timing := make([]byte, 0, 64)
	timing = appendMillis(append(timing, "redis;dur="...), c.trace.Redis)
	timing = appendMillis(append(timing, ", db;dur="...), c.trace.Database)
	timing = appendMillis(append(timing, ", total;dur="...), time.Since(c.start))
	header["Server-Timing"] = []string{string(timing)}
}

func appendMillis(b []byte, d time.Duration) []byte {
	return strconv.AppendFloat(b, float64(d.Microseconds())/1000, 'f', -1, 64)
}
