package controller_test

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/testenv"
)

// A tab is a page in a headless browser.
type tab struct {
	t   testing.TB
	ctx context.Context
}

// startBrowser starts one that can reach only 127.0.0.1.
func startBrowser(t testing.TB) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Browser(t)), chromedp.DisableGPU, chromedp.WindowSize(1280, 800),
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
	b.do(chromedp.Navigate(url))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, site.Patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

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

// expectRows matches rank, name and score, as in "1 mary 130 2 bob 90".
func (b tab) expectRows(pattern string) {
	b.t.Helper()
	b.expectText("td.rank, .nickname, td.score", pattern)
}

// choose picks an option of a select, whose own pop-up a headless browser lacks.
func (b tab) choose(id, label string) {
	b.t.Helper()
	b.run(fmt.Sprintf(`{
		const select = document.getElementById(%q);
		[...select.options].find((option) => option.text === %q).selected = true;
		select.dispatchEvent(new Event("change"));
	}`, id, label))
}
