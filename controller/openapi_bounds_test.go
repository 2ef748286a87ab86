package controller_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// No schema says which settings and parameters need others.
var needsOtherSetting = regexp.MustCompile(`would do nothing|one kind of period|only for an export by league|all for a league`)

// expectAgreement sends a request, and checks that the server calls it malformed
// exactly when the OpenAPI file does.
func expectAgreement(s *site.Site, spec *openapi3.T, method, path, body string) {
	s.T.Helper()
	request, err := http.NewRequest(method, path, strings.NewReader(body))
	require.NoError(s.T, err)
	request.Header.Set("Content-Type", "application/json")
	route, params := site.FindRoute(spec, request)
	objection := openapi3filter.ValidateRequest(s.T.Context(), &openapi3filter.RequestValidationInput{
		Request: request, PathParams: params, Route: route,
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
	})
	reply := s.Do(method, path, body)
	if objection == nil && (isRefusedForPartitions(s, reply) || needsOtherSetting.MatchString(reply.Body)) {
		return
	}
	assert.True(s.T, (objection != nil) == (reply.Status == http.StatusBadRequest),
		"%s %.90s %.150s\nthe file: %.100v\nthe server: %d %.200s", method, path, body, objection, reply.Status, reply.Body)
}

// isRefusedForPartitions reports a refusal that no schema can foresee, since it depends on the contest.
func isRefusedForPartitions(s *site.Site, reply testkit.Reply) bool {
	dependsOnContest := regexp.MustCompile(`is not offered in a contest with partitions|after is a seq of partition|event_id.* with partitions`)
	return s.Partitions > 1 && reply.Status == http.StatusBadRequest && dependsOnContest.MatchString(reply.Body)
}

// edgeValues lists values on both sides of each limit of a parameter.
func edgeValues(p *openapi3.Parameter) []string {
	switch schema := p.Schema.Value; {
	case p.Name == "partition": // the rest depends on the contest
		return []string{"x", "-1", "0", "256"}
	case schema.Type.Is("integer"):
		values := []string{"x", "-1", "0", "1", fmt.Sprint(math.MaxInt64)}
		if schema.Max != nil {
			values = append(values, fmt.Sprint(int64(*schema.Max)), fmt.Sprint(int64(*schema.Max)+1))
		}
		return values
	case schema.Type.Is("boolean"):
		return []string{"x", "true", "false"}
	case p.Name == "cursor": // only the server can tell a good one
		return nil
	case p.Name == "period":
		return []string{"x", "all", "month", "last_month", "last_all", "2026-08", "S0"}
	case p.Name == "league":
		return []string{"x", "2026-08~gold~000001"}
	case p.Name == "board":
		return []string{"c", "c:month"}
	case p.Name == "as_of":
		return []string{"x", "2026-08-17", "2026-08-17T09:30:00+09:00"}
	case p.Name == "format": // clics is only for some contests
		return []string{"x", "csv", "html", "jsonl", "ctftime"}
	case p.Name == "source":
		return []string{"x", "scan", "index", "miss", "zset", "cache", "count", "ranges"}
	case schema.Enum != nil:
		return append(strings.Fields(strings.Trim(fmt.Sprint(schema.Enum), "[]")), "x")
	}
	return []string{"x", "a\nb", strings.Repeat("x", 128), strings.Repeat("x", 129)}
}

func TestTheOpenAPIFileAndTheServerTakeTheSameParameters(t *testing.T) {
	s := site.Cached(t)
	s.Create(`{"periods":["monthly"],"task_boards":true,"league_size":2}`)
	s.Put("/contests/default", `{"periods":["monthly"],"task_boards":true}`).Expect(http.StatusCreated)
	s.Score("A", 1)
	s.Check = nil
	spec, err := site.Spec()
	require.NoError(t, err)
	for pattern, item := range spec.Paths.Map() {
		if item.Get == nil {
			continue
		}
		path := strings.NewReplacer("{id}", "c", "{user_id}", "A").Replace(pattern)
		for _, p := range item.Get.Parameters {
			target, needsPartition := path+"?", s.Partitions > 1 && path == site.Contest+"/events"
			if needsPartition && p.Value.Name != "partition" {
				target += fmt.Sprint("partition=", ranking.Partitions(s.Partitions).OfUser("A"), "&")
			}
			if p.Value.Name == "around" && !strings.Contains(pattern, "{user_id}") { // A page needs a user to be around.
				target += "user_id=A&"
			}
			if isRequired := needsPartition && p.Value.Name == "partition"; !isRequired && !p.Value.Schema.Value.Type.Is("array") {
				assert.True(t, p.Value.AllowEmptyValue, "%s of %s may be empty", p.Value.Name, path)
				reply := s.Get(target + p.Value.Name + "=")
				assert.True(t, reply.Status != http.StatusBadRequest || isRefusedForPartitions(s, reply), reply.Body)
			}
			for _, value := range edgeValues(p.Value) {
				expectAgreement(s, spec, http.MethodGet, target+url.Values{p.Value.Name: {value}}.Encode(), "")
			}
		}
	}
}

func TestTheOpenAPIFileAndTheServerTakeTheSameBodies(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"task_boards":true,"periods":["monthly"],"league_size":2}`)
	s.Put("/contests/empty", `{"task_boards":true}`).Expect(http.StatusCreated) // No weight takes its sums out of range.
	s.Check = nil
	spec, err := site.Spec()
	require.NoError(t, err)
	values := []string{
		`null`, `true`, `0`, `1`, `-1`, `9`, `10`, `10001`, `100001`, `999999999999999`, `1000000000000000`, `[]`, `[null]`, `{}`,
		`""`, `"x"`, `"1"`, `"all"`, `"09:00"`, `"24:00"`, `"a\nb"`, `"2025-01-01T00:00:00Z"`, `"https://example.com/a.png"`,
		`"` + strings.Repeat("x", 129) + `"`, `"` + strings.Repeat("x", 201) + `"`,
	}
	contests := 0
	for _, route := range []struct {
		method, path string
		wrapper      string // puts the object in its body
		good         string
		fields       string // the schema that names them, if good does not
	}{
		{"POST", site.Scores, `%s`, `{"user_id":"A","score":0}`, "Score"},
		{"POST", site.Scores + "/batch", `{"scores":[%s]}`, `{"user_id":"A","score":0}`, "Score"},
		{"POST", "/v1/scores", `%s`, `{"user_id":"A","points":0,"at":null,"event_id":null,"metadata":null}`, ""},
		{"PUT", "/users/A", `%s`, `{"nickname":"","avatar_url":""}`, ""},
		{"POST", "/users/batch", `{"users":[%s]}`, `{"user_id":"A"}`, "User"},
		{"PUT", site.Contest + "/entrants/A", `%s`, `{"divisions":[],"name":null,"listed":null}`, ""},
		{"POST", site.Contest + "/entrants/batch", `{"entrants":[%s]}`, `{"user_id":"A","name":""}`, "EntrantChange"},
		{"PUT", site.Contest + "/entrants/A", `{"divisions":[%s]}`, ``, ""},
		{"PUT", "/contests/new", `%s`, `{}`, "Contest"},
		{"PUT", "/contests/new", `{"sources":[%s]}`, `{"contest_id":"empty","weight":1,"period":null,"task":null}`, ""},
	} {
		send := func(object string) {
			contests++
			// A user of its own keeps each score from adding to the last.
			body := strings.Replace(fmt.Sprintf(route.wrapper, object), `"A"`, fmt.Sprintf(`"A%d"`, contests), 1)
			expectAgreement(s, spec, route.method, strings.Replace(route.path, "new", fmt.Sprint("new", contests), 1), body)
		}
		if route.good == "" {
			for _, value := range values {
				send(value)
			}
			continue
		}
		var good map[string]json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(route.good), &good))
		fields := slices.Sorted(maps.Keys(good))
		if route.fields != "" {
			fields = slices.Sorted(maps.Keys(spec.Components.Schemas[route.fields].Value.Properties))
		}
		for _, field := range fields {
			for _, value := range values {
				// No schema can know which contests and time zones exist.
				names := field == "contest_id" || field == "time_zone"
				if names && strings.HasPrefix(value, `"`) {
					continue
				}
				changed := maps.Clone(good)
				changed[field] = json.RawMessage(value)
				object, err := json.Marshal(changed)
				require.NoError(t, err)
				send(string(object))
			}
		}
	}
}

func TestTheOpenAPIFileListsTheErrorCodesOfTheManual(t *testing.T) {
	spec, err := site.Spec()
	require.NoError(t, err)
	manual, err := os.ReadFile("../docs/api/errors.md")
	require.NoError(t, err)
	code := regexp.MustCompile("`([a-z_]+)`")
	var documented []string
	for _, row := range regexp.MustCompile(`(?m)^\| [45]\d\d \|.*`).FindAllString(string(manual), -1) {
		documented = append(documented, code.FindAllString(row, -1)...)
	}
	require.NotEmpty(t, documented)
	require.ElementsMatch(t, documented, code.FindAllString(spec.Components.Schemas["Problem"].Value.Properties["code"].Value.Description, -1))
}
