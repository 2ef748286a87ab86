package demo

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

// The demo's season of races shows a competition's rules: discards, tie-breaks, and a guest who has no rank.
// Its last race is always under way.
const (
	seasonContest  = "demo-season"
	seasonTitle    = "Demo: a season of races, with discards"
	seasonSettings = `"operator":"set","ties":"shared","best_tasks":6,` +
		`"tiebreaks":[{"name":"wins"},{"name":"podiums"},{"name":"place","order":"asc","by":"countback"}]`
	seasonDrivers = 14
	driverPrefix  = "driver-"
	// seasonGuest is the number of the driver who is unranked.
	seasonGuest     = 4
	podiumPlaces    = 3
	maxPlacesGained = 3
)

var (
	seasonRaces  = strings.Fields("Bay Forest Harbour Dunes Lakes Ridge Valley Finale")
	seasonPoints = []int64{25, 18, 15, 12, 10, 8, 6, 4, 2, 1}
)

func driverID(number int) string { return driverPrefix + strconv.Itoa(number) }

func (d *Demo) prepareSeason(ctx context.Context) error {
	races, err := json.Marshal(seasonRaces)
	if err != nil {
		return err
	}
	settings := fmt.Sprintf(`%s,"task_order":%s`, seasonSettings, races)
	return d.prepareContest(ctx, seasonContest, seasonTitle, settings, inventSeason(d.store.Now()))
}

// inventSeason returns the same results every time, with a race each week up to now.
func inventSeason(now ranking.Instant) (drafts []ranking.Draft) {
	random := rand.New(rand.NewPCG(3, 0x5eed))
	givenNames := random.Perm(len(demoGivenNames))
	familyNames := random.Perm(len(demoFamilyNames))
	drivers := make([]string, seasonDrivers)
	for i := range drivers {
		drivers[i] = driverID(i + 1)
		name := demoGivenNames[givenNames[i]] + " " + demoFamilyNames[familyNames[i]]
		drafts = append(drafts, ranking.Draft{Kind: ranking.KindName, UserID: drivers[i], Name: name})
	}
	drafts = append(drafts, ranking.Draft{Kind: ranking.KindUnrank, UserID: driverID(seasonGuest)})

	for n, race := range seasonRaces {
		// A driver with a lower number is faster, on most days.
		times := map[string]float64{}
		for i, id := range drivers {
			times[id] = float64(i) + 5*random.NormFloat64()
		}
		finishers := slices.SortedFunc(slices.Values(drivers), func(a, b string) int {
			return cmp.Compare(times[a], times[b])
		})
		weeksAgo := len(seasonRaces) - 1 - n
		for i, id := range finishers {
			result := raceResult(id, race, i+1)
			result.At = now.Add(time.Duration(-weeksAgo) * 7 * 24 * time.Hour)
			result.AtGiven = true
			drafts = append(drafts, result)
		}
	}
	return drafts
}

func raceResult(driver, race string, place int) ranking.Draft {
	result := ranking.Draft{Kind: ranking.KindScore, UserID: driver, Task: race}
	if place <= len(seasonPoints) {
		result.Score.Units = seasonPoints[place-1]
	}
	values := map[string]ranking.Decimal{"place": {Units: int64(place)}}
	if place == 1 {
		values["wins"] = ranking.Decimal{Units: 1}
	}
	if place <= podiumPlaces {
		values["podiums"] = ranking.Decimal{Units: 1}
	}
	result.Values, _ = ranking.NewValues(values) // Only a bad name is an error.
	return result
}

// overtake lets two drivers who are close in the last race change places.
func (d *Demo) overtake(ctx context.Context) error {
	q := read.Query{ContestID: seasonContest, Filter: ranking.Filter{Live: true}, Trusted: true, Tasks: true}
	page, err := d.reader.Read(ctx, q, ranking.Window{Limit: 2 * seasonDrivers})
	if err != nil || page.Contest.Title != seasonTitle {
		return err
	}
	race := seasonRaces[len(seasonRaces)-1]
	driverAt := map[string]string{}
	for _, row := range page.Rows {
		if place, has := row.Cells[race].Values.Get("place"); has && strings.HasPrefix(row.UserID, driverPrefix) {
			driverAt[place.String()] = row.UserID
		}
	}
	// The place that is taken earns points, so that the table shows the change.
	ahead := 1 + rand.IntN(len(seasonPoints))
	behind := ahead + 1 + rand.IntN(maxPlacesGained)
	leader, chaser := driverAt[strconv.Itoa(ahead)], driverAt[strconv.Itoa(behind)]
	if leader == "" || chaser == "" { // A visitor has changed the results.
		return nil
	}
	drafts := []ranking.Draft{raceResult(chaser, race, ahead), raceResult(leader, race, behind)}
	_, err = d.writer.Submit(ctx, seasonContest, ranking.Request{Drafts: drafts})
	return err
}
