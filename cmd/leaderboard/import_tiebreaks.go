package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/importer/results"
)

// A tiebreakFlag is one --tiebreak-column.
type tiebreakFlag struct {
	name  string
	order ranking.Order // empty if the flag gives none
}

// UnmarshalText leaves any other colon in the name, since a header may have one.
func (f *tiebreakFlag) UnmarshalText(text []byte) error {
	*f = tiebreakFlag{name: string(text)}
	for _, order := range [...]ranking.Order{ranking.Ascending, ranking.Descending} {
		if name, has := strings.CutSuffix(string(text), ":"+string(order)); has {
			*f = tiebreakFlag{name, order}
		}
	}
	if f.name == ranking.OwnScores {
		return errors.New(`the name score stands for the scores themselves; rename the column, ` +
			`or for a countback give --create '{"tiebreaks": [{"name": "score", "by": "countback"}]}'`)
	}
	return nil
}

// indexIn returns the place of the tie-break that the flag names, or -1.
func (f tiebreakFlag) indexIn(tiebreaks []ranking.Tiebreak) int {
	return slices.IndexFunc(tiebreaks, func(t ranking.Tiebreak) bool {
		return t.Name != ranking.OwnScores && results.SameName(t.Name, f.name)
	})
}

func (f tiebreakFlag) checkOrder(t ranking.Tiebreak) error {
	if f.order != "" && f.order != t.Order {
		return fmt.Errorf("--tiebreak-column says %s, and the tie-break %q has the order %s", f.order, t.Name, t.Order)
	}
	return nil
}

// withTiebreakFlags returns the settings of --create, with the flags' tie-breaks after any that those list.
// One that is listed keeps its place, and gains the order and the decimals that it lacks.
func (c *importCommand) withTiebreakFlags(decimals map[string]int) (ranking.Patch, error) {
	settings := maps.Clone(c.Create.settings)
	if c.TiebreakColumn == nil {
		return settings, nil
	}
	var tiebreaks []ranking.Tiebreak
	if listed := settings["tiebreaks"]; listed != nil {
		// The settings' own check names a field that is wrong or unknown.
		if _, err := ranking.DefaultSettings().With(settings); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(listed, &tiebreaks); err != nil {
			return nil, err
		}
	}
	for _, flag := range c.TiebreakColumn {
		i := flag.indexIn(tiebreaks)
		if i < 0 {
			i = len(tiebreaks)
			tiebreaks = append(tiebreaks, ranking.Tiebreak{Name: flag.name})
		}
		t := &tiebreaks[i]
		t.Order = cmp.Or(t.Order, flag.order)
		t.Decimals = cmp.Or(t.Decimals, decimals[t.Name])
		if err := flag.checkOrder(*t); err != nil {
			return nil, err
		}
	}
	var err error
	settings["tiebreaks"], err = json.Marshal(tiebreaks)
	return settings, err
}

// checkTiebreakFlags refuses flags that a contest which exists does not agree with.
func (c *importCommand) checkTiebreakFlags(contest *ranking.Partition) error {
	for _, flag := range c.TiebreakColumn {
		i := flag.indexIn(contest.Tiebreaks)
		if i < 0 {
			return fmt.Errorf("contest %q exists and has no tie-break %q; "+
				"add it to the setting tiebreaks with PATCH, or name the column after one that it has",
				c.Contest, flag.name)
		}
		if err := flag.checkOrder(contest.Tiebreaks[i]); err != nil {
			return err
		}
	}
	return nil
}

// requireTiebreakColumns makes the file need the columns that a flag names. It may lack the contest's others.
func (c *importCommand) requireTiebreakColumns(columns []results.TiebreakColumn) {
	for _, flag := range c.TiebreakColumn {
		isNamed := func(column results.TiebreakColumn) bool { return results.SameName(column.Name, flag.name) }
		if i := slices.IndexFunc(columns, isNamed); i >= 0 {
			columns[i].Required = true
		}
	}
}
