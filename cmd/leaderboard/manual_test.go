package main

import (
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The manual's examples follow these rules:
//
//   - The blocks fenced as sh on one page run in order in one bash, which stops at a command that fails.
//     It runs in the folder of a fresh `leaderboard serve`, with URL and KEY set and the program on its PATH.
//   - A json or text block directly after one is all that it prints on standard output.
//   - In json, white space outside strings is ignored.
//   - "…" stands for any text without a brace or a line break, so it cannot hide a whole entry.
//   - A command that needs another server, or never ends, is fenced as bash and is not run.

const repositoryRoot = "../.."

// pagesNotRun describe the code and its measurement, so their commands need a checkout.
var pagesNotRun = []string{"docs/benchmarks.md", "docs/design.md"}

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	// A string is matched whole, so that the white space in it is kept.
	jsonStringOrSpace = regexp.MustCompile(`("(?:[^"\\]|\\.)*")|\s+`)
)

// An example is a block of commands, and the output that the page shows for it.
type example struct {
	commands string
	language string // of the output: "json", "text", or "" if none is shown
	output   string
}

func parseExamples(page string) []example {
	var examples []example
	commandsEnd := -1 // where the previous block ended, if it held commands
	for _, match := range fencedBlock.FindAllStringSubmatchIndex(page, -1) {
		language, body := page[match[2]:match[3]], page[match[4]:match[5]]
		followsCommands := commandsEnd >= 0 && strings.TrimSpace(page[commandsEnd:match[0]]) == ""
		commandsEnd = -1
		switch {
		case language == "sh":
			examples = append(examples, example{commands: body})
			commandsEnd = match[1]
		case followsCommands && (language == "json" || language == "text"):
			last := &examples[len(examples)-1]
			last.language, last.output = language, body
		}
	}
	return examples
}

// shows reports whether the page shows what the commands printed.
func (e example) shows(printed string) bool {
	shown := e.output
	if e.language == "json" {
		shown = jsonStringOrSpace.ReplaceAllString(shown, "$1")
		printed = jsonStringOrSpace.ReplaceAllString(printed, "$1")
	} else {
		printed = strings.ReplaceAll(printed, "\r\n", "\n") // as in HTTP headers
	}
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(shown)), "…", `[^{}\n]*`)
	return regexp.MustCompile("^" + pattern + "$").MatchString(strings.TrimSpace(printed))
}

// readManual returns each run of examples that must work by itself, by its name. That is a page's, except that
// each recipe needs only the introduction of its page.
func readManual(t *testing.T) map[string][]example {
	runs := map[string][]example{}
	err := fs.WalkDir(os.DirFS(repositoryRoot), "docs", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".md" || slices.Contains(pagesNotRun, name) {
			return err
		}
		page := readPage(t, name)
		if name == "docs/recipes.md" {
			sections := strings.Split(page, "\n## ")
			for _, recipe := range sections[1:] {
				title, _, _ := strings.Cut(recipe, "\n")
				runs[name+"#"+anchorOf(title)] = parseExamples(sections[0] + recipe)
			}
		} else if examples := parseExamples(page); len(examples) > 0 {
			runs[name] = examples
		}
		return nil
	})
	require.NoError(t, err)
	return runs
}

func readPage(t *testing.T, name string) string {
	page, err := os.ReadFile(filepath.Join(repositoryRoot, name))
	require.NoError(t, err)
	return string(page)
}

func TestTheManualsExamplesPrintWhatItShows(t *testing.T) {
	runs := readManual(t)
	require.NotEmpty(t, runs)
	program, err := os.Executable()
	require.NoError(t, err)
	bin := t.TempDir()
	require.NoError(t, os.Symlink(program, filepath.Join(bin, "leaderboard")))
	for name, examples := range runs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for i, printed := range runExamples(t, bin, examples) {
				if e := examples[i]; e.language != "" && !e.shows(printed) {
					t.Errorf("%s\nprinted:\n%s\nbut the page shows:\n%s", e.commands, printed, e.output)
				}
			}
		})
	}
}

// runExamples runs examples against a server of their own, and returns what each printed.
func runExamples(t *testing.T, bin string, examples []example) []string {
	dir := t.TempDir()
	s := serve(t, dir)
	defer s.stop(t)
	key, err := os.ReadFile(filepath.Join(dir, "data", "api-key"))
	require.NoError(t, err)

	var script strings.Builder
	for _, e := range examples {
		script.WriteString(e.commands + `printf '\0'` + "\n") // A zero byte ends each example's output.
	}
	shell := exec.CommandContext(t.Context(), "bash", "-ec", script.String())
	shell.Dir = dir
	shell.Env = []string{
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"URL=" + s.URL,
		"KEY=" + strings.TrimSpace(string(key)),
		asMain + "=1",
		"GORACE=atexit_sleep_ms=0",
	}
	shell.WaitDelay = time.Second // A script that fails may leave a background job holding its output open.
	var stderr strings.Builder
	shell.Stderr = &stderr
	out, err := shell.Output()
	printed := strings.Split(string(out), "\x00")
	require.NoError(t, err, "example %d failed:\n%s%s", len(printed), printed[len(printed)-1], &stderr)
	require.Len(t, printed, len(examples)+1)
	return printed[:len(examples)]
}

func TestAnExampleMustShowItsWholeOutput(t *testing.T) {
	examples := parseExamples("```sh\nrun\n```\n\n```json\n[{\"name\": \"a b\", …}]\n```\n")
	require.Len(t, examples, 1)
	assert.True(t, examples[0].shows(`[{"name":"a b","score":1}]`))
	assert.False(t, examples[0].shows(`[{"name":"ab","score":1}]`))
	assert.False(t, examples[0].shows(`[{"name":"a b","score":1},{"score":2}]`))
	assert.False(t, examples[0].shows(`[{"name":"a b","score":1}] and more`))
}

var (
	codeSpan     = regexp.MustCompile("`[^`\n]*`")
	markdownLink = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.+)$`)
	htmlAnchor   = regexp.MustCompile(`<a id="([^"]+)"`)
	punctuation  = regexp.MustCompile(`[^\p{L}\p{Nd} _-]`)
)

// anchorOf returns the anchor that GitHub gives a heading.
func anchorOf(title string) string {
	title = markdownLink.ReplaceAllString(title, "")
	return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
}

func anchorsOf(page string) []string {
	page = fencedBlock.ReplaceAllString(page, "")
	var anchors []string
	repeats := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		anchor := anchorOf(match[1])
		if n := repeats[anchor]; n > 0 {
			anchors = append(anchors, anchor+"-"+strconv.Itoa(n))
		} else {
			anchors = append(anchors, anchor)
		}
		repeats[anchor]++
	}
	for _, match := range htmlAnchor.FindAllStringSubmatch(page, -1) {
		anchors = append(anchors, match[1])
	}
	return anchors
}

func TestEveryRelativeLinkResolves(t *testing.T) {
	if _, err := os.Stat(filepath.Join(repositoryRoot, ".git")); err != nil {
		t.Skip("only a checkout can tell which files are tracked")
	}
	tracked, err := exec.CommandContext(t.Context(), "git", "-C", repositoryRoot, "ls-files", "*.md").Output()
	require.NoError(t, err)
	links := 0
	for name := range strings.FieldsSeq(string(tracked)) {
		prose := codeSpan.ReplaceAllString(fencedBlock.ReplaceAllString(readPage(t, name), ""), "")
		for _, match := range markdownLink.FindAllStringSubmatch(prose, -1) {
			link, err := url.Parse(match[1])
			require.NoError(t, err, name)
			if link.IsAbs() {
				continue
			}
			links++
			target := name
			if link.Path != "" {
				target = path.Join(path.Dir(name), link.Path)
			}
			if _, err := os.Stat(filepath.Join(repositoryRoot, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, link)
			} else if link.Fragment != "" && !slices.Contains(anchorsOf(readPage(t, target)), link.Fragment) {
				t.Errorf("%s links to %s, which has no such heading", name, link)
			}
		}
	}
	require.Positive(t, links)
}
