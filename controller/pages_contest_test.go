package controller_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func pageFollowsSettings(s *site.Site, browser context.Context) {
	var requests atomic.Int64
	routers := []http.Handler{s.Router}
	s.Start()
	routers = append(routers, s.Router)
	balancer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { routers[requests.Add(1)%2].ServeHTTP(w, r) }))
	s.T.Cleanup(balancer.Close)
	s.Create(`{}`)
	b := openTab(s.T, browser, balancer.URL+boardPage+"?times")
	b.expectText("#notice h2", "No scores yet")
	// The visitor's clock is a day behind. Each state of the page is recorded, to show that none mixes old and new.
	b.run(`const realNow = Date.now; Date.now = () => realNow() - 86_400_000;
		window.states = [];
		new MutationObserver(() => {
			const state = (document.getElementById("frozen").hidden ? "open:" : "frozen:") + [...document.querySelectorAll("td.score")].map((node) => node.textContent);
			if (state !== states.at(-1)) states.push(state);
		}).observe(document.body, {subtree: true, childList: true, attributes: true})`)

	s.Patch(site.Contest, `{"decimals":3,"order":"asc"}`).Expect(http.StatusOK)
	s.Post(site.Scores+"/batch", `{"scores":[{"user_id":"early","score":59.58,"at":"2020-01-01T00:00:00Z"},{"user_id":"late","score":9.58}]}`).Results()
	b.expectRows("1 late 9.580 2 early 59.580")
	b.expectText("th.score", "Time")
	b.run("states.length = 0")
	s.Patch(site.Contest, fmt.Sprintf(`{"freeze_at":%q}`, s.Now().Add(-time.Minute).Format(time.RFC3339))).Expect(http.StatusOK)
	b.expectRows("1 early 59.580")
	s.Patch(site.Contest, `{"freeze_at":null}`).Expect(http.StatusOK)
	b.expectRows("1 late 9.580 2 early 59.580")
	// While the frozen board is built there may be no rows at all.
	b.expect(`states.filter((state) => !state.endsWith(":")).join(" ")`, `(open:9.580,59.580 )?frozen:59.580 open:9.580,59.580`)
}

func pageSaysWhatIsSo(s *site.Site, browser context.Context) {
	s.Create(`{"periods":["monthly"]}`)
	s.Ladder(3)
	s.Put("/users/u2", `{"nickname":" \u3164 "}`).Expect(http.StatusNoContent)
	b := openTab(s.T, browser, s.URL+boardPage+"?period=2020-02")
	b.expectText("#notice :is(h2, p)", "No scores in this period It has ended.")

	b.do(chromedp.Navigate(s.URL + boardPage))
	b.expectRows("1 u1 3 2 u2 2 3 u3 1")
	b.run(`getSelection().selectAllChildren(document.querySelector('[data-user="u3"] .nickname'))`)
	s.Score("u3", 5)
	b.expectRows("1 u3 6 2 u1 3 3 u2 2")
	b.expect("getSelection()", "u3")
}

func pageNamesPeriods(s *site.Site, browser context.Context) {
	seoul, err := time.LoadLocation("Asia/Seoul")
	require.NoError(s.T, err)
	s.Create(`{"periods":["weekly"],"time_zone":"Asia/Seoul","day_starts_at":"09:00"}`)
	s.ScoreAt("ann", 1, s.Now().AddDate(0, 0, -7).Format(time.RFC3339))
	bound := func(text, layout string, days int) string {
		at, err := time.Parse(time.RFC3339, text)
		require.NoError(s.T, err)
		return at.In(seoul).AddDate(0, 0, days).Format(layout)
	}
	last := s.Get(site.Board + "?period=last_week").Board()

	b := openTab(s.T, browser, s.URL+boardPage+"?period=week")
	b.expectText("#summary", `0 entries · This week, .*, Seoul time · Week ends `+bound(last.PeriodEndsAt, "Jan 2, 2006", 7)+`, 9:00.AM Seoul time`)
	b.choose("period", "Last week")
	dates := "1 entry · Last week, " + bound(last.PeriodStartsAt, "Jan 2", 0) + `\b.*–.*\b` + bound(last.PeriodEndsAt, "2", -1) + `(, \d{4})?, Seoul time`
	b.expectText("#summary", dates)
	s.Put(site.Contest+"/sealed?period=last_week", "").Expect(http.StatusNoContent)
	b.expectText("#summary", dates+" · Final")
}

func pageShowsARound(s *site.Site, browser context.Context) {
	site.Needs(s.T, site.TaskList)
	start := s.Now().Add(time.Hour).Truncate(time.Second)
	s.Create(fmt.Sprintf(`{"operator":"icpc","ties":"shared","starts_at":%q,"tasks":[{"id":"walk","label":"A","color":"#ff0000"},{"id":"bus","label":"B"}]}`, start.Format(time.RFC3339)))
	s.Post(site.Contest+"/entrants/batch", `{"entrants":[{"user_id":"ann","listed":true},{"user_id":"bob","listed":true}]}`).Expect(http.StatusNoContent)
	b := openTab(s.T, browser, s.URL+boardPage)
	b.expectText("#countdown", `Starts in (59:\d\d|1:00:0\d)`)
	b.expectText("th.task", "")

	s.SetClock(start.Add(10 * time.Minute))
	b.expectText("#countdown, th.task :is(.label, small)", "A ✓0 B ✓0")
	b.expect(`getComputedStyle(document.querySelector("th.task .label")).borderBottomColor`, `rgb\(255, 0, 0\)`)
	b.expectRows("1 ann 0 1 bob 0")
	b.expectText("[data-medal]", "")
	at := start.Add(7 * time.Minute).Format(time.RFC3339)
	s.Post(site.Scores+"/batch", fmt.Sprintf(`{"scores":[{"user_id":"bob","task":"walk","score":1,"at":%q},{"user_id":"ann","task":"bus","pending":true,"at":%[1]q}]}`, at)).Results()
	b.expectText("[data-medal], .first > *, .pending > *", `1 ★\+ 7 \?1`)
	b.expectText("th.task :is(.label, small)", "A ✓1 B ✓0")
}

func pageOrdersRounds(s *site.Site, browser context.Context) {
	s.Create(`{"partitions":2,"task_order":["Maps","Unplayed","Film"]}`)
	for _, task := range []string{"Art", "Film", "Food", "Maps"} {
		s.Post(site.Scores, fmt.Sprintf(`{"user_id":"ann","task":%q,"score":1}`, task)).Expect(http.StatusOK)
	}
	b := openTab(s.T, browser, s.URL+boardPage)
	b.expectText("th.task", "Maps Film Art Food")
	s.Patch(site.Contest, `{"task_order":["Maps","Film","Food"]}`).Expect(http.StatusOK)
	b.expectText("th.task", "Maps Film Food Art")
	s.Patch(site.Contest, `{"task_order":["Maps","Maps"]}`).Expect(http.StatusBadRequest)
}

func pageShowsThePast(s *site.Site, browser context.Context) {
	site.Needs(s.T, site.TaskList)
	s.Create(`{"starts_at":"2020-01-01T00:00:00Z","ends_at":"2020-01-01T00:10:00Z","tasks":[{"id":"web","values":[500,400]},{"id":"pwn","values":[300]}]}`)
	s.Post(site.Scores+"/batch", `{"scores":[{"user_id":"ann","task":"web","score":1,"at":"2020-01-01T00:01:00Z"},
		{"user_id":"bob","task":"pwn","score":1,"at":"2020-01-01T00:05:00Z"},{"user_id":"bob","task":"web","score":1,"at":"2020-01-01T00:08:30Z"}]}`).Results()
	b := openTab(s.T, browser, s.URL+boardPage)
	b.expectRows("1 bob 700 2 ann 400")
	b.expectText("th.task small", "✓2 400 pts ✓1 300 pts")
	b.click("#show-timeline")
	b.expectText("#graph li", "bob ann")
	// Ann's line begins a tenth of the way along, and rises to 500 of 700.
	b.expect(`(() => {
		const [ann, bob] = [".line-1", ".line-0"].map((line) => document.querySelector("path" + line).getBBox());
		const axis = document.querySelector("#graph line").getBBox();
		return [(ann.x - axis.x) / axis.width, ann.height / bob.height].map((share) => share.toFixed(2));
	})()`, "0.10,0.71")

	b.run(`document.getElementById("slider").focus()`)
	b.press(kb.ArrowLeft, kb.ArrowLeft)
	b.expectRows("1 ann 500 2 bob 300")
	b.expectText("th.task small", "✓1 500 pts ✓1 300 pts")
	b.do(chromedp.Reload())
	b.expectRows("1 ann 500 2 bob 300")
	b.expect(`document.getElementById("slider").value`, "8")
	b.run(`document.getElementById("slider").focus()`)
	b.press(kb.End)
	b.expectRows("1 bob 700 2 ann 400")
}

const ceremonyPage = boardPage + "?reveal&key=" + site.ReadKey

func pageHoldsACeremony(s *site.Site, browser context.Context) {
	site.Needs(s.T, site.TaskList)
	s.Create(`{"operator":"icpc","show_pending":true,"starts_at":"2020-01-01T00:00:00Z","freeze_at":"2020-01-01T01:00:00Z","tasks":[{"id":"A"},{"id":"B"}]}`)
	s.Put(site.Contest+"/entrants/cy", `{"listed":true}`).Expect(http.StatusNoContent)
	var scores []string
	for _, line := range []string{"ann A 1 00:10", "bob A 1 00:20", "ann B 0 01:10", "cy A 1 01:20", "cy B 1 01:30", "bob B 1 01:40"} {
		f := strings.Fields(line)
		scores = append(scores, fmt.Sprintf(`{"user_id":%q,"task":%q,"score":%s,"at":"2020-01-01T%s:00Z"}`, f[0], f[1], f[2], f[3]))
	}
	s.Post(site.Scores+"/batch", site.BatchJSON(scores)).Results()
	before := s.Get(site.Contest).Body + s.Feed("")

	b := openTab(s.T, browser, s.URL+boardPage+"?reveal")
	b.expectText("#notice h2", "This board needs a key")
	b.do(chromedp.Navigate(s.URL + ceremonyPage))
	steps := []string{"1 ann 1 2 bob 1 3 cy 0", "1 ann 1 2 bob 1 3 cy 1", "1 cy 2 2 ann 1 3 bob 1", "1 bob 2 2 cy 2 3 ann 1", "1 bob 2 2 cy 2 3 ann 1"}
	expectStep := func(n int) {
		s.T.Helper()
		b.expectRows(steps[n])
		b.expect(`document.querySelectorAll(".pending").length`, fmt.Sprint(4-n))
	}
	for n := range 4 {
		expectStep(n)
		b.press(" ")
	}
	expectStep(4)
	b.expectText("#opened", "The final standing")
	b.press(kb.ArrowLeft, kb.ArrowLeft)
	b.expect("location.search", `\?reveal=2`) // The audience can read the address, so it has no key.
	b.do(chromedp.Reload())
	expectStep(2)
	b.click("#close-cell")
	expectStep(1)
	b.press(" ")
	expectStep(2)
	require.Equal(s.T, before, s.Get(site.Contest).Body+s.Feed(""))

	s.Post(site.Scores, `{"user_id":"ann","task":"B","pending":true,"at":"2020-01-01T01:50:00Z"}`).Result()
	b.do(chromedp.Reload())
	b.expectText("#opened", ".*still being judged.*")
	s.Patch(site.Contest, `{"freeze_at":null}`).Expect(http.StatusOK)
	b.do(chromedp.Reload())
	b.expectText("#notice h2", "This contest is not frozen")
}

func pageRevealsARealContest(t *testing.T, browser context.Context) {
	feed, err := os.Open(filepath.Join(testkit.RealData(t, "clics"), "pacnw-2022.ndjson"))
	require.NoError(t, err)
	defer feed.Close()
	s := site.SQLite(t)
	_, err = s.Instance(0).Service.CLICS.Follow(t.Context(), "c", feed, func(string) {})
	require.NoError(t, err)
	rowsOf := func(view string) string {
		var rows []string
		for _, e := range s.WholeBoard(site.Board + "?view=" + view) {
			rows = append(rows, regexp.QuoteMeta(fmt.Sprint(e.Rank, " ", strings.Join(strings.Fields(e.Nickname), " "), " ", e.Score)))
		}
		return strings.Join(rows, " ")
	}
	require.NotEqual(t, rowsOf("public"), rowsOf("live"))

	b := openTabWith(s, browser, s.URL+ceremonyPage, withoutMotion)
	b.expectRows(rowsOf("public"))
	// The last step shows the live board as it was read, so the one before is the test of the sums.
	b.run(`const shown = () => [...document.querySelectorAll("tbody tr")].map((row) => [row.dataset.user, row.children[2].textContent, row.children[3].textContent].join());
		let before;
		window.unseen = 0;
		while (document.getElementById("open-cell").ariaDisabled === "false") {
			const opens = document.getElementById("open-cell").textContent === "Open next";
			if (opens) before = shown();
			document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight", bubbles: true}));
			if (opens && !` + inSight + `(document.querySelector("[aria-current]"))) unseen++;
		}
		window.changedAtTheEnd = shown().filter((row) => !before.includes(row)).length`)
	b.expect("changedAtTheEnd", "0|1")
	b.expect("unseen", "0")
	b.expectRows(rowsOf("live"))
	b.expectText(".pending", "")
}
