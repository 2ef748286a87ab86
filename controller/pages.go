package controller

import (
	"embed"
	"net/http"
	"net/url"
	"path"
	"regexp"
)

// The web pages are the same bytes for every contest and reader. Their scripts use
// the public API, so a page can show nothing that the API would refuse.
//
//go:embed web
var webFiles embed.FS

// pagePolicy lets a page run only our files and call only this server. Trusted
// Types make the browser refuse to parse any string as HTML. Photos are wherever
// their profiles say, and any site may frame a board, which changes nothing.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
	"img-src 'self' https: http:; " +
	"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// assetTypes does not ask package mime, which on Windows may call a script
// text/plain; a browser would then refuse to run it.
var assetTypes = map[string][]string{
	".css": {"text/css; charset=utf-8"},
	".js":  {"text/javascript; charset=utf-8"},
	".svg": {"image/svg+xml"},
}

var htmlType = []string{"text/html; charset=utf-8"}

func routePages(public func(path string, h handler)) {
	files := readWebFiles()
	public("/", serveHTML(files["home.html"], pagePolicy))
	// A site that framed the desk could trick an organiser into a click.
	public("/desk", serveHTML(files["desk.html"], pagePolicy+"; frame-ancestors 'none'"))
	public("/contests/:id/board", serveHTML(files["board.html"], pagePolicy))
	public("/assets/:file", func(c *exchange) error {
		name := c.Param("file")
		body := files[name]
		contentType := assetTypes[path.Ext(name)]
		if body == nil || contentType == nil {
			return noRoute(c)
		}
		return sendBody(c, contentType, body)
	})
}

func serveHTML(body *payload, policy string) handler {
	return func(c *exchange) error {
		c.Header("Content-Security-Policy", policy)
		// The address may hold a read key, which a photo's host must not learn.
		c.Header("Referrer-Policy", "no-referrer")
		return sendBody(c, htmlType, body)
	}
}

var pageWithSlash = regexp.MustCompile(`^/(contests/[^/]+/board|desk)/$`)

// redirectToPage redirects a web page's address that was typed with a trailing slash. The new address is
// relative, so that it keeps the prefix of any proxy.
func redirectToPage(c *exchange) bool {
	if c.Request.Method != http.MethodGet || !pageWithSlash.MatchString(c.Request.URL.EscapedPath()) {
		return false
	}
	c.Header("Location", (&url.URL{Path: "../" + path.Base(c.Request.URL.Path), RawQuery: c.Request.URL.RawQuery}).String())
	c.AbortWithStatus(http.StatusFound)
	return true
}

func readWebFiles() map[string]*payload {
	files := map[string]*payload{}
	entries, _ := webFiles.ReadDir("web") // Reading an embedded file cannot fail.
	for _, entry := range entries {
		text, _ := webFiles.ReadFile("web/" + entry.Name())
		files[entry.Name()] = newPayload(text)
	}
	return files
}
