package controller

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/leaderboard-dev/leaderboard/internal/budget"
	"github.com/leaderboard-dev/leaderboard/service"
)

const maxRequestIDBytes = 128

// An exchange is what is known of one request while it is served.
type exchange struct {
	id    string
	start time.Time
	trace service.Trace
	err   error
	keyed bool // the caller has shown a key

	budgets        *budgets
	request, reply *budget.Claim // nil unless they are large
}

type exchangeKey struct{}

func exchangeOf(c *gin.Context) *exchange { return c.MustGet(exchangeKey{}).(*exchange) }

// Header values that every reply shares.
var (
	anyOrigin      = []string{"*"}
	exposedHeaders = []string{"ETag, Retry-After, Server-Timing, X-Cache, X-Request-Id"}
	noSniff        = []string{"nosniff"}
)

// observe gives a request its id and its trace, recovers from its panic, and logs it.
func (a *api) observe(c *gin.Context) {
	x := &exchange{id: requestID(c.GetHeader("X-Request-Id")), start: time.Now(), budgets: a.budgets}
	c.Set(exchangeKey{}, x)
	c.Request = c.Request.WithContext(service.WithTrace(c.Request.Context(), &x.trace))

	header := c.Writer.Header()
	header["X-Request-Id"] = []string{x.id}
	header["X-Content-Type-Options"] = noSniff
	header["Cache-Control"] = noStore // unless the handler knows better
	// These do not depend on Origin, so a cached reply is good for any page.
	header["Access-Control-Expose-Headers"] = exposedHeaders
	header["Access-Control-Allow-Origin"] = anyOrigin

	defer func() {
		if cause := recover(); cause != nil {
			fail(c, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
		x.request.Release()
		x.reply.Release()
		a.metrics.count(c, x)
		a.logRequest(c, x)
	}()
	c.Next()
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
func (a *api) logRequest(c *gin.Context, x *exchange) {
	level, status := slog.LevelDebug, c.Writer.Status()
	if status >= http.StatusInternalServerError {
		level = slog.LevelError
	} else if status >= http.StatusBadRequest {
		level = slog.LevelInfo
	}
	if !a.log.Enabled(c.Request.Context(), level) {
		return
	}
	attrs := []slog.Attr{
		slog.String("request_id", x.id), slog.String("method", c.Request.Method), slog.String("route", c.FullPath()),
		slog.String("contest_id", c.Param("id")), slog.Int("status", status), slog.Duration("took", time.Since(x.start)),
	}
	if x.err != nil {
		attrs = append(attrs, slog.String("code", problemOf(x.err).Code))
		if level == slog.LevelError {
			attrs = append(attrs, slog.String("error", x.err.Error()))
		}
	}
	a.log.LogAttrs(c.Request.Context(), level, "request", attrs...)
}

// setTraceHeaders must be called before the body is written.
func setTraceHeaders(c *gin.Context) {
	x, header := exchangeOf(c), c.Writer.Header()
	if x.trace.Cache != "" {
		header["X-Cache"] = []string{string(x.trace.Cache)}
	}
	timing := make([]byte, 0, 64)
	timing = appendMillis(append(timing, "redis;dur="...), x.trace.Redis)
	timing = appendMillis(append(timing, ", db;dur="...), x.trace.Database)
	timing = appendMillis(append(timing, ", total;dur="...), time.Since(x.start))
	header["Server-Timing"] = []string{string(timing)}
}

func appendMillis(b []byte, d time.Duration) []byte {
	return strconv.AppendFloat(b, float64(d.Microseconds())/1000, 'f', -1, 64)
}
