package controller_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/controller"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func pageFindsByName(s *site.Site, browser context.Context) {
	s.Create(`{"ties":"shared"}`)
	s.Ladder(300)
	s.Post("/users/batch", `{"users":[{"user_id":"u120","nickname":"Zoë"},{"user_id":"u201","nickname":"Sam"},{"user_id":"u202","nickname":"Sam"},
		{"user_id":"u203","nickname":"Sam"},{"user_id":"u250","nickname":"u77"}]}`).Expect(http.StatusNoContent)
	for n := range 12 {
		s.Put(fmt.Sprint("/users/u", n+2), `{"nickname":"Kimura"}`)
	}
	s.Put("/users/u290", `{"nickname":"Kim"}`)
	b := openTab(s.T, browser, s.URL+boardPage)
	b.expectRows("1 u1 300 .*")
	typeName := func(text string) {
		b.run(`{ const box = document.getElementById("user"); box.focus(); box.select() }`)
		b.press(text)
	}
	typeName("zo")
	b.expectText("#matches li", "120 Zoë u120")
	b.click("#matches li")
	b.expectText("#place", ".*Zoë.* is ranked 120 of 300, in the top 40%")

	typeName("sam" + kb.Enter)
	b.expectText("#matches li", "201 Sam u201 202 Sam u202 203 Sam u203")
	b.expectText("#place", ".*Zoë.*")
	typeName("u77" + kb.Enter)
	b.expectText("#matches li", "77 u77 250 u77 u250")
	b.press(kb.ArrowDown, kb.ArrowDown, kb.Enter)
	b.expectText("#place", ".* is ranked 250 of 300")

	typeName("kim")
	b.expectText("#matches li", "290 Kim u290 2 Kimura u2 .*")

	// A long tie puts a user on another page than their rank would.
	for i := range 60 {
		s.Score(fmt.Sprint("tied", i+1), 0)
	}
	b.do(chromedp.Navigate(s.URL + boardPage + "?user=tied60"))
	b.expectText("#place", ".* is ranked 301 of 360")
	b.click("#to-page")
	b.expectText("#position", "Page 8 of 8")
	b.expectText("[aria-current] .nickname", "tied60")
	b.expectInSight("[aria-current]", "1")
}

func pageShowsAUsersLeague(s *site.Site, browser context.Context) {
	s.Create(`{"periods":["weekly"],"league_size":20,"partitions":1}`)
	s.ScoreAt("resting", 500, "2025-01-01T00:00:00Z")
	s.Ladder(45)
	b := openTab(s.T, browser, s.URL+boardPage+"?user=u23")
	b.expectText("#place", ".*u23.* is ranked 3 of 20 in their league")
	b.expectRows("1 u21 25 .* 20 u40 6.*")
	b.expectText("#summary", "League 2 .* 20 entries .* This week.*")
	b.expectText("[aria-current] .nickname", "u23")
	b.expect(`document.getElementById("period").value`, "week")

	b.choose("period", "All time")
	b.expectText("#place", ".*u23.* is ranked 24 of 46")
	b.do(chromedp.Navigate(s.URL + boardPage + "?user=resting"))
	b.expectText("#place", ".*resting.* is ranked 1 of 46.*")
}

func pageJumps(s *site.Site, browser context.Context) {
	s.Create(`{}`)
	s.Ladder(1000)
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/stream") {
			time.Sleep(150 * time.Millisecond) // Real time: this is a slow network, which the keys must outrun.
		}
		s.Router.ServeHTTP(w, r)
	}))
	s.T.Cleanup(slow.Close)
	b := openTab(s.T, browser, slow.URL+boardPage)
	b.expectRows("1 u1 .*")
	b.press(strings.Repeat(kb.ArrowRight, 10))
	b.expectText("#position", "Page 11 of 20")
	b.expectRows("501 u501 .*")

	jump := func(number string) {
		b.run(`{ const box = document.getElementById("jump-to"); box.focus(); box.select() }`)
		b.press(number, kb.Enter)
	}
	jump("795")
	b.expectText("[aria-current] .rank", "795")
	b.expectInSight("[aria-current]", "1")
	b.choose("jump-unit", "Page")
	jump("3")
	b.expectRows("101 u101 .*")
	b.expectInSight("tbody tr:first-child", "1")
}

func pageKeepsTheFocusInSight(s *site.Site, browser context.Context) {
	s.Create(`{}`)
	s.Ladder(200)
	b := openTab(s.T, browser, s.URL+boardPage)
	for _, width := range []int64{1280, 320} {
		b.resize(width, 600)
		b.do(chromedp.Navigate(s.URL + boardPage))
		b.expectRows("1 u1 .*")
		b.run(`document.getElementById("next").focus()`)
		b.press(kb.Enter)
		b.expectRows("51 u51 .*")
		b.expectInSight("#next:focus", "1")

		b.do(chromedp.Navigate(s.URL + boardPage + "?user=u99"))
		b.expectRows("94 u94 .*")
		b.run(`document.getElementById("leave").focus()`)
		b.press(kb.Enter)
		b.expectRows("1 u1 .*")
		b.expectInSight("#standing:focus-visible thead", "1")

		b.run(`document.getElementById("user").focus()`)
		b.press(kb.Escape)
		b.expect("document.activeElement.id", "standing")
	}
}

func pageTakesOddAddresses(s *site.Site, browser context.Context) {
	grant, err := controller.ParseScopedKey("read:c:a+b c")
	require.NoError(s.T, err)
	s.ScopedKeys = controller.Grants{grant}
	url := s.Start().URL + boardPage
	s.Create(`{"private":true}`)
	s.Score(".", 2)
	s.Score("..", 1)

	b := openTab(s.T, browser, url)
	b.expectText("#notice h2", "This board needs a key")
	b.do(chromedp.Navigate(url + "?key=wrong"))
	b.expectText("#notice h2", "The key in this link is not valid here")
	for user, rank := range map[string]string{".": "1", "..": "2"} {
		b.do(chromedp.Navigate(url + "/?key=a+b%20c&user=" + user))
		b.expectText("#place", ".* is ranked "+rank+" of 2.*")
	}
	b.click("#leave")
	b.do(chromedp.Reload())
	b.expectRows(`1 \. 2 2 \.\. 1`)
	b.run(`fetch(document.getElementById("download").href).then((reply) => reply.text()).then((text) => window.csv = text)`)
	b.expect("window.csv", `rank,user_id.*\n2,\.\.,,1,.*`)
}

func homePageFiltersAndKeepsItsPlace(s *site.Site, browser context.Context) {
	s.CreateMany("ended-", 247, `{"ends_at":"2020-01-01T00:00:00Z"}`)
	s.CreateMany("soon-", 1, `{"starts_at":"2999-01-01T00:00:00Z"}`)
	s.CreateMany("today-", 2, `{"title":"Café Cup"}`)
	b := openTab(s.T, browser, s.URL)
	b.expectText("#contests li:nth-child(-n+4) h2", "Café Cup Café Cup soon-0 ended-0")
	b.click("#filter")
	b.press("cafe")
	b.expectText("#contests h2", "Café Cup Café Cup")
	b.run(`document.getElementById("filter").select()`)
	b.press("ended-1")
	b.expect(`document.querySelectorAll("#contests li").length`, "111")

	const last = "#contests li:last-child a"
	b.run(`addEventListener("unload", () => {})`) // so that Back loads the page anew
	b.click(last)
	b.expectText("h1", "ended-199")
	b.run("history.back()")
	b.expect(`document.getElementById("filter")?.value`, "ended-1")
	b.expectInSight(last, "1")
}
