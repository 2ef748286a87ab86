package controller_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// A tab is a page in a headless browser.
type tab struct {
	t   testing.TB
	ctx context.Context
}

// startBrowser starts one that can reach only 127.0.0.1.
func startBrowser(t testing.TB) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testkit.Browser(t)), chromedp.DisableGPU, chromedp.WindowSize(1280, 800),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // root cannot have one
		chromedp.Env("LANGUAGE=en_US"), chromedp.Flag("lang", "en-US"),
	)
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopAllocator)
	browser, stopBrowser := chromedp.NewContext(allocator)
	t.Cleanup(stopBrowser)
	require.NoError(t, chromedp.Do(browser, chromedp.Navigate("about:blank")))
	return browser
}

// openTab must be called after the site has started: cleanups run last first,
// and a server does not close while a page is streaming from it.
func openTab(t testing.TB, browser context.Context, url string) tab {
	b := tab{t, browser}
	t.Cleanup(func() { b.do(chromedp.Navigate("about:blank")) })
	b.resize(1280, 800)
	b.do(chromedp.Navigate(url))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, site.Patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

func (b tab) resize(width, height int64) { b.t.Helper(); b.do(chromedp.EmulateViewport(width, height)) }

// press sends keys one after another, without waiting for what they cause.
func (b tab) press(keys ...string) { b.t.Helper(); b.do(chromedp.KeyEvent(strings.Join(keys, ""))) }

func (b tab) click(selector string) { b.t.Helper(); b.do(chromedp.Click(chromedp.CSS(selector))) }

func (b tab) run(script string) {
	b.t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script+"; true"))
	require.NoError(b.t, err)
}

// expect waits until a script's value, as a string, matches a pattern in full.
func (b tab) expect(script, pattern string) {
	b.t.Helper()
	require.EventuallyWithT(b.t, func(t *assert.CollectT) {
		value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
		require.NoError(t, err)
		require.Regexp(t, "^(?s:"+pattern+")$", value)
	}, site.Patience, site.Poll, script)
}

// expectText matches the text of the visible elements that a selector finds,
// with a space between each two.
func (b tab) expectText(selector, pattern string) {
	b.t.Helper()
	b.expect(fmt.Sprintf(`[...document.querySelectorAll(%q)]
		.filter((node) => node.checkVisibility({visibilityProperty: true})).map((node) => node.innerText).join(" ")`, selector), pattern)
}

// drawnRows is a script for the rows in the order in which they are drawn, which
// during a slide is not that of the document.
const drawnRows = `[...document.querySelectorAll("tbody tr")].map((row) => [row.getBoundingClientRect().top, row])
	.sort((a, b) => a[0] - b[0]).map(([, row]) => row)`

// expectRows matches rank, name and score from the top down, as in "1 mary 130 2 bob 90".
func (b tab) expectRows(pattern string) {
	b.t.Helper()
	b.expect(drawnRows+`.flatMap((row) => [...row.querySelectorAll("td.rank, .nickname, td.score")]).map((node) => node.innerText).join(" ")`, pattern)
}

// inSight is a script for a function that tells whether a node's top and bottom are both
// in the window, with nothing in front of them.
const inSight = `((node) => {
	const box = node.getBoundingClientRect();
	return [box.top + 3, box.bottom - 3].every((y) => node.contains(document.elementFromPoint(box.left + Math.min(box.width / 2, 20), y)));
})`

// expectInSight matches how many of the nodes that a selector finds can be seen without scrolling.
func (b tab) expectInSight(selector, count string) {
	b.t.Helper()
	b.expect(fmt.Sprintf("[...document.querySelectorAll(%q)].filter(%s).length", selector, inSight), count)
}

// choose picks an option of a select, whose own pop-up a headless browser lacks.
// Browsers differ in the kind of space that they put in a range of dates.
func (b tab) choose(id, label string) {
	b.t.Helper()
	option := fmt.Sprintf(`[...document.getElementById(%q).options].find((option) => option.text.replace(/\s/g, " ") === %q)`, id, label)
	b.expect("Boolean("+option+")", "true")
	b.run(fmt.Sprintf(`%s.selected = true; document.getElementById(%q).dispatchEvent(new Event("change"))`, option, id))
}
