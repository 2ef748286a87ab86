package demo

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	demoUsers      = 1200
	demoUserPrefix = "demo-"
	// demoHistory reaches into earlier days, so that the periods differ.
	demoHistory = 48 * time.Hour
)

var (
	demoTasks     = []string{"Cipher", "Maze", "Relay", "Sprint", "Summit"}
	demoDivisions = []string{"Juniors", "Students", "Veterans"}

	demoGivenNames = strings.Fields(`Aiko Amara Anders Beatriz Chen Dalia Diego Elif Emeka Farah Freya Giulia Hana
		Idris Inès Jonas Kavya Kofi Lars Leila Mateo Mei Minjun Nadia Noor Olga Omar Priya Quinn Rafael Ravi Sofía
		Tariq Thandi Uma Viktor Wanjiru Yara Yusuf Zoë`)
	demoFamilyNames = strings.Fields(`Abara Andersson Bianchi Castillo Costa Demir Dubois Eze Fischer García Haddad
		Ivanov Jensen Kim Kowalski Larsen Mensah Müller Nakamura Nguyen Novak Okafor Park Patel Rossi Santos Singh
		Tanaka Walsh Zhang`)
)

// invent returns the same users and scores every time. No two users share a name. They have no photos,
// which a browser would have to fetch from somewhere.
func invent(now ranking.Instant) (users []ranking.User, drafts []ranking.Draft) {
	random := rand.New(rand.NewPCG(1, 0x5eed))
	for i, name := range random.Perm(len(demoGivenNames) * len(demoFamilyNames))[:demoUsers] {
		id := demoUserPrefix + strconv.Itoa(i+1)
		nickname := demoGivenNames[name/len(demoFamilyNames)] + " " + demoFamilyNames[name%len(demoFamilyNames)]
		users = append(users, ranking.User{ID: id, Profile: ranking.Profile{Nickname: nickname}})
		drafts = append(drafts, ranking.Draft{
			Kind: ranking.KindDivision, UserID: id, Divisions: []string{demoDivisions[random.IntN(len(demoDivisions))]},
		})
		// Most users try a task or two, and a few do well at all of them.
		skill := math.Pow(random.Float64(), 3)
		for _, task := range random.Perm(len(demoTasks))[:1+int(skill*float64(len(demoTasks)))] {
			drafts = append(drafts, ranking.Draft{
				Kind: ranking.KindScore, UserID: id, Task: demoTasks[task],
				Score: ranking.Decimal{Units: 1 + random.Int64N(100+int64(400*skill))},
				At:    now.Add(-time.Duration(random.Int64N(int64(demoHistory)))), AtGiven: true,
			})
		}
	}
	return users, drafts
}
