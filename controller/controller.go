// Package controller is the HTTP face of the service: routes, JSON, keys and
// status codes. A handler parses its request, makes one call to the service
// and writes the reply; [fail] turns every error into its status.
package controller

import (
	_ "embed"
	"log/slog"
	"net"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/leaderboard-dev/leaderboard/controller/internal/cork"
	"github.com/leaderboard-dev/leaderboard/controller/internal/payload"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
)

// Config is what the HTTP API is made of.
type Config struct {
	Service  *service.Service
	Log      *slog.Logger
	APIKeys  []string
	ReadKeys []string
	// Compare enables source=, with which anyone can make the database scan a board.
	Compare bool
}

type api struct {
	service  *service.Service
	log      *slog.Logger
	apiKeys  keyring
	readKeys keyring
	compare  bool
	metrics  *metrics
	budgets  *budgets
}

//go:embed openapi.yaml
var openAPI []byte

func init() { gin.SetMode(gin.ReleaseMode) }

// New returns the handler of every route.
func New(config Config) *gin.Engine {
	a := &api{
		service: config.Service, log: config.Log, compare: config.Compare, metrics: newMetrics(config.Service.Collectors()),
		apiKeys: newKeyring(config.APIKeys), readKeys: newKeyring(config.ReadKeys), budgets: newBudgets(),
	}

	r := gin.New()
	r.ForwardedByClientIP = false
	r.HandleMethodNotAllowed = true
	r.RedirectTrailingSlash = false
	// Route on the path as it was sent, so that an id may hold a slash. Gin's
	// own unescaping would turn a plus into a space; see params.pathID.
	r.UseEscapedPath, r.UnescapePathValues = true, false
	r.Use(a.observe)
	r.NoRoute(handle(noRoute))
	r.NoMethod(handle(noMethod))
	a.route(r)
	return r
}

// Serve is [http.Server.Serve] on connections that send a top 50 in one system call.
func Serve(server *http.Server, listener *net.TCPListener) error { return cork.Serve(server, listener) }

func (a *api) route(r *gin.Engine) {
	public := func(path string, h handler) {
		r.Match([]string{http.MethodGet, http.MethodHead}, path, handle(h))
	}
	spec := payload.New(openAPI)
	keyed, trusted := r.Group("", handle(a.needAPIKey)), r.Group("", handle(a.needReadKey))

	public("/healthz", a.health)
	public("/readyz", a.ready)
	public("/openapi.yaml", func(c *gin.Context) error { return sendBody(c, yamlType, spec) })
	public("/metrics", a.metrics.serve)
	routePages(public)

	public("/contests", a.listContests)
	public("/contests/:id", a.getContest)
	keyed.PUT("/contests/:id", handle(a.putContest))
	keyed.PATCH("/contests/:id", handle(a.patchContest))
	keyed.DELETE("/contests/:id", handle(a.deleteContest))

	public("/contests/:id/leaderboard", a.getLeaderboard)
	public("/contests/:id/leaderboard/:user_id", a.getRank)
	public("/contests/:id/divisions", a.getDivisions)
	public("/contests/:id/export", a.getExport)
	r.GET("/contests/:id/stream", handle(a.getStream))
	keyed.POST("/contests/:id/scores", handle(a.addScore))
	keyed.POST("/contests/:id/scores/batch", handle(a.addScores))

	trusted.GET("/contests/:id/events", handle(a.getEvents))
	trusted.GET("/contests/:id/hidden", handle(a.getHidden))
	keyed.PUT("/contests/:id/events/:seq/void", a.correct(ranking.KindVoid))
	keyed.DELETE("/contests/:id/events/:seq/void", a.correct(ranking.KindUnvoid))
	keyed.PUT("/contests/:id/scores/:event_id/void", a.correct(ranking.KindVoid))
	keyed.DELETE("/contests/:id/scores/:event_id/void", a.correct(ranking.KindUnvoid))
	keyed.PUT("/contests/:id/hidden/:user_id", a.correct(ranking.KindHide))
	keyed.DELETE("/contests/:id/hidden/:user_id", a.correct(ranking.KindUnhide))
	keyed.PUT("/contests/:id/entrants/:user_id", a.correct(ranking.KindDivision))
	keyed.DELETE("/contests/:id/leaderboard/:user_id", a.correct(ranking.KindRemove))

	keyed.POST("/v1/scores", handle(a.addPoints))
	public("/v1/scores", a.getGameTop)
	public("/v1/scores/:user_id", a.getGameRank)

	public("/users/:user_id", a.getUser)
	keyed.PUT("/users/:user_id", handle(a.putUser))
	keyed.DELETE("/users/:user_id", handle(a.deleteUser))
	keyed.POST("/users/batch", handle(a.putUsers))
}

// A handler writes a reply or returns an error, never both.
type handler func(*gin.Context) error

func handle(h handler) gin.HandlerFunc {
	return func(c *gin.Context) {
		if err := h(c); err != nil {
			fail(c, err)
		}
	}
}

func noRoute(*gin.Context) error {
	return ranking.NotFound.Errorf("route_not_found", "there is no such route; GET /contests lists the contests, and an id in a path must be percent-encoded")
}

// noMethod also answers CORS preflights, for the reads that are open to any origin.
func noMethod(c *gin.Context) error {
	if c.Request.Method == http.MethodOptions {
		c.Header("Access-Control-Allow-Methods", "GET, HEAD")
		c.Header("Access-Control-Allow-Headers", "Authorization, If-None-Match, X-Request-Id")
		c.Header("Access-Control-Max-Age", "86400")
		return noContent(c)
	}
	writeProblem(c, problem{
		Status: http.StatusMethodNotAllowed, Code: "method_not_allowed",
		Detail: "this route takes " + c.Writer.Header().Get("Allow"),
	})
	return nil
}

type statusReply struct {
	Status string `json:"status"`
}

func (a *api) health(c *gin.Context) error { return reply(c, http.StatusOK, statusReply{"ok"}) }

func (a *api) ready(c *gin.Context) error {
	if err := a.service.Ready(c.Request.Context()); err != nil {
		return err
	}
	return a.health(c)
}
