// Package controller is the HTTP face of the service: routes, JSON, keys and
// status codes. A handler parses its request, makes one call to the service
// and writes the reply; [problemOf] turns every error into its status.
package controller

import (
	_ "embed"
	"log/slog"
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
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
	// ScopedKeys are those of `serve --scoped-key`.
	ScopedKeys Grants
	// MaxReplyBytes is set where a reply is held until it is whole, as on Lambda. Larger
	// ones are then refused, and so are streams and long waits.
	MaxReplyBytes int
}

type api struct {
	service *service.Service
	log     *slog.Logger
	grants  Grants
	compare bool
	metrics *metrics
	budgets *budgets
	buffer  replyBuffer
	imports *limit.Gate
}

//go:embed openapi.yaml
var openAPI []byte

func init() { gin.SetMode(gin.ReleaseMode) }

// New returns the handler of every route.
func New(config Config) *gin.Engine {
	admins := unscoped(RoleAdmin, config.APIKeys)
	readers := unscoped(RoleRead, config.ReadKeys)
	a := &api{
		service: config.Service,
		log:     config.Log,
		compare: config.Compare,
		grants:  slices.Concat(admins, readers, config.ScopedKeys),
		metrics: newMetrics(config.Service.Collectors()),
		budgets: newBudgets(),
		buffer:  replyBuffer(config.MaxReplyBytes),
		imports: limit.NewGate(maxImportsOfContest, maxImports),
	}

	r := gin.New()
	r.ForwardedByClientIP = false
	r.HandleMethodNotAllowed = true
	r.RedirectTrailingSlash = false
	// Route on the path as it was sent, so that an id may hold a slash. Gin's
	// own unescaping would turn a plus into a space; see exchange.pathID.
	r.UseEscapedPath, r.UnescapePathValues = true, false
	r.NoRoute(a.handle(noRoute))
	r.NoMethod(a.handle(noMethod))
	a.route(r)
	return r
}

func (a *api) route(r *gin.Engine) {
	public := func(path string, h handler) {
		r.Match([]string{http.MethodGet, http.MethodHead}, path, a.handle(h))
	}
	trusted := func(path string, h handler) { r.GET(path, a.handle(a.trusted(h))) }
	// Every route that writes is added through this, and so says what it takes.
	write := func(role Role, method, path string, t takes, h handler) {
		r.Handle(method, path, a.handle(a.keyed(role, t.guard(h))))
	}
	admin := func(method, path string, t takes, h handler) { write(RoleAdmin, method, path, t, h) }
	keeping := func(method, path string, t takes, h handler) { write(RoleKeeper, method, path, t, h) }
	scoring := func(path string, t takes, h handler) { write(RoleScore, http.MethodPost, path, t, h) }
	var (
		nothing       = takes{}
		body          = takes{body: true}
		period        = takes{parameters: []string{"period"}}
		periodAndBody = takes{parameters: period.parameters, body: true}
		erase         = takes{parameters: []string{"erase"}}
		file          = takes{parameters: importParameters, body: true}
		oneScore      = takes{replyParameters: entryParameters, body: true, eventID: true}
		points        = takes{replyParameters: []string{"rank", "period"}, body: true, eventID: true}
		scoreList     = takes{replyParameters: entryParameters, body: true}
	)
	spec := newPayload(openAPI)

	public("/healthz", a.health)
	public("/readyz", a.ready)
	public("/openapi.yaml", func(c *exchange) error { return sendBody(c, yamlType, spec) })
	public("/metrics", a.metrics.serve)
	routePages(public)

	public("/contests", a.listContests)
	public("/contests/:id", a.getContest)
	admin(http.MethodPut, "/contests/:id", body, a.putContest)
	admin(http.MethodPatch, "/contests/:id", body, a.patchContest)
	admin(http.MethodDelete, "/contests/:id", nothing, a.deleteContest)
	admin(http.MethodPut, "/contests/:id/sealed", period, sealing(a.service.Contests.Seal))
	admin(http.MethodDelete, "/contests/:id/sealed", period, sealing(a.service.Contests.Unseal))
	admin(http.MethodPost, "/contests/:id/import", file, a.importFile)

	r.GET("/key", a.handle(getOwnKey))
	r.GET("/contests/:id/keys", a.handle(a.keyed(RoleAdmin, a.listKeys)))
	admin(http.MethodPost, "/contests/:id/keys", body, a.issueKey)
	admin(http.MethodDelete, "/contests/:id/keys/:key_id", nothing, a.revokeKey)

	public("/contests/:id/leaderboard", a.getLeaderboard)
	public("/contests/:id/leaderboard/:user_id", a.getRank)
	public("/contests/:id/divisions", a.getDivisions)
	public("/contests/:id/leagues", a.getLeagues)
	public("/contests/:id/search", a.search)
	public("/contests/:id/tasks", a.getTasks)
	public("/contests/:id/history", a.getHistory)
	public("/contests/:id/export", a.getExport)
	r.GET("/contests/:id/stream", a.handle(a.lasting(a.getStream)))
	scoring("/contests/:id/scores", oneScore, a.addScore)
	scoring("/contests/:id/scores/batch", scoreList, a.addScores)

	trusted("/contests/:id/events", a.lasting(a.getEvents))
	trusted("/contests/:id/hidden", a.getHidden)
	keeping(http.MethodPut, "/contests/:id/events/:seq/void", body, a.correct(ranking.KindVoid))
	keeping(http.MethodDelete, "/contests/:id/events/:seq/void", nothing, a.correct(ranking.KindUnvoid))
	keeping(http.MethodPut, "/contests/:id/scores/:event_id/void", body, a.correct(ranking.KindVoid))
	keeping(http.MethodDelete, "/contests/:id/scores/:event_id/void", nothing, a.correct(ranking.KindUnvoid))
	keeping(http.MethodPut, "/contests/:id/hidden/:user_id", body, a.correct(ranking.KindHide))
	keeping(http.MethodDelete, "/contests/:id/hidden/:user_id", nothing, a.correct(ranking.KindUnhide))
	admin(http.MethodDelete, "/contests/:id/leaderboard/:user_id", body, a.correct(ranking.KindRemove))
	admin(http.MethodPut, "/contests/:id/disqualified/:user_id", periodAndBody, a.correct(ranking.KindDisqualify))
	admin(http.MethodDelete, "/contests/:id/disqualified/:user_id", period, a.correct(ranking.KindRequalify))

	trusted("/contests/:id/entrants", a.listEntrants)
	trusted("/contests/:id/entrants/:user_id", a.getEntrant)
	keeping(http.MethodPut, "/contests/:id/entrants/:user_id", body, a.putEntrant)
	keeping(http.MethodPost, "/contests/:id/entrants/batch", body, a.putEntrants)

	scoring(gamePath, points, a.addPoints)
	public(gamePath, a.getGameTop)
	public(gamePath+"/:user_id", a.getGameRank)

	public("/users/:user_id", a.trusted(a.getUser))
	public("/users/:user_id/entries", a.getUserEntries)
	r.GET("/users/:user_id/export", a.handle(a.keyed(RoleAdmin, a.getUserExport)))
	admin(http.MethodPut, "/users/:user_id", body, a.putUser)
	admin(http.MethodDelete, "/users/:user_id", erase, a.deleteUser)
	admin(http.MethodPost, "/users/batch", body, a.putUsers)
}

func noRoute(c *exchange) error {
	if redirectToPage(c) {
		return nil
	}
	return ranking.NotFound.Errorf("route_not_found",
		"there is no such route; GET /contests lists the contests, and an id in a path must be percent-encoded")
}

// noMethod also answers CORS preflights, for the reads that are open to any origin.
func noMethod(c *exchange) error {
	if c.Request.Method == http.MethodOptions {
		c.Header("Access-Control-Allow-Methods", "GET, HEAD")
		c.Header("Access-Control-Allow-Headers", "Authorization, If-None-Match, X-Request-Id")
		c.Header("Access-Control-Max-Age", "86400")
		return noContent(c, nil)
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

func (a *api) health(c *exchange) error { return reply(c, http.StatusOK, statusReply{"ok"}) }

func (a *api) ready(c *exchange) error {
	if err := a.service.Ready(c.ctx); err != nil {
		return err
	}
	return a.health(c)
}
