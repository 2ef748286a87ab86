package demo

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A round is a contest of the demo that has ended, and so never changes.
type round struct {
	id, title       string
	length          time.Duration
	settings        string // JSON members
	tasks           []ranking.Task
	teams           []string
	hasWrongAnswers bool
}

var roundColors = strings.Fields("#d7263d #f49d37 #f4d35e #3f9142 #2ab7ca #3157d5 " +
	"#8e44ad #f78fb3 #7a5230 #8e867c #16324f #a3d65c")

func icpcRound() round {
	r := round{
		id: "demo-icpc", title: "Demo: a frozen ICPC round", length: 5 * time.Hour, hasWrongAnswers: true,
		settings: `"operator":"icpc","ties":"earliest_shared","show_pending":true`,
	}
	titles := strings.Split("Walking Tour,Bus Stops,Tiling,Fair Split,Lighthouse,Queue Jumping,"+
		"Orchard,Heat Map,Islands,Juggling,Knots,Long Division", ",")
	for i, title := range titles {
		letter := string(rune('A' + i))
		r.tasks = append(r.tasks, ranking.Task{ID: letter, Label: letter, Title: title, Color: roundColors[i]})
	}
	places := strings.Fields("Ashgrove Birchwater Cedarholm Dunmarsh Eastmere Foxhollow " +
		"Glenvale Highcliff Ironbridge Juniper Kestrel Larkfield")
	forms := []string{
		"University of %s", "%s Institute of Technology",
		"%s Polytechnic University", "National College of Science, %s",
	}
	for _, form := range forms {
		for _, place := range places {
			r.teams = append(r.teams, fmt.Sprintf(form, place))
		}
	}
	r.teams = append(r.teams, "푸른별 과학기술대학교", "جامعة الواحة للعلوم والتقنية")
	return r
}

func ctfRound() round {
	r := round{
		id:       "demo-ctf",
		title:    "Demo: a CTF whose values decay",
		length:   24 * time.Hour,
		settings: `"operator":"best"`,
	}
	for i, name := range strings.Fields("warmup cookies rsa maze heap pcap kernel jail") {
		decay := &ranking.Decay{Function: "logarithmic", Initial: 500, Minimum: 50, Decay: 30}
		r.tasks = append(r.tasks, ranking.Task{ID: name, Color: roundColors[i], Decay: decay})
	}
	for _, first := range strings.Fields("Null Quiet Stack Rusty Lucky Midnight") {
		for _, second := range strings.Fields("Otters Bytes Canaries Pointers Ferrets Gadgets") {
			r.teams = append(r.teams, first+" "+second)
		}
	}
	return r
}

func (d *Demo) prepareRound(ctx context.Context, r round) error {
	tasks, err := json.Marshal(r.tasks)
	if err != nil {
		return err
	}
	end := ranking.InstantOf(d.store.Now().Time().Truncate(time.Hour))
	start := end.Add(-r.length)
	settings := fmt.Sprintf(`%s,"tasks":%s,"starts_at":%q,"ends_at":%q`, r.settings, tasks, start, end)
	if r.hasWrongAnswers {
		settings += fmt.Sprintf(`,"freeze_at":%q`, end.Add(-time.Hour))
	}
	return d.prepareContest(ctx, r.id, r.title, settings, r.play(start))
}

// play invents the same round every time. Later tasks are harder, and better teams are faster.
func (r round) play(start ranking.Instant) (drafts []ranking.Draft) {
	random := rand.New(rand.NewPCG(2, 0x5eed))
	var scores []ranking.Draft
	for i, name := range r.teams {
		id := fmt.Sprint("team-", i+1)
		skill := random.Float64()
		drafts = append(drafts,
			ranking.Draft{Kind: ranking.KindName, UserID: id, Name: name},
			ranking.Draft{Kind: ranking.KindList, UserID: id})
		for n, task := range r.tasks {
			// This is the share of the round after which the team has a solution.
			ready := float64(n+1) / float64(len(r.tasks)) * (1.9 - skill) * math.Exp(0.35*random.NormFloat64())
			for isSolved := false; !isSolved && ready < 1; ready += 0.01 + 0.05*random.Float64() {
				isSolved = !r.hasWrongAnswers || random.Float64() < 0.45+0.3*skill
				score := ranking.Draft{
					Kind:    ranking.KindScore,
					UserID:  id,
					Task:    task.ID,
					At:      start.Add(time.Duration(ready * float64(r.length))),
					AtGiven: true,
				}
				if isSolved {
					score.Score.Units = 1
				}
				scores = append(scores, score)
			}
		}
	}
	slices.SortFunc(scores, func(a, b ranking.Draft) int { return a.At.Time().Compare(b.At.Time()) })
	return append(drafts, scores...)
}
