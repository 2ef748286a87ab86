package results

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// values turns the cells of a record into a score.
type values struct {
	*header
	numbers convention[DecimalMark, string]
	dates   convention[DateOrder, stamp]
	zone    *time.Location
	// pointIsDecimal settles a score such as 97.304, which is then spelled as the
	// API spells it, in a format that no decimal comma has shaped, for a contest
	// that keeps thousandths.
	pointIsDecimal bool
	mayHaveTotals  bool // as a table that a person laid out may
}

func newValues(h *header, o Options) values {
	return values{
		header:  h,
		numbers: numbers.forColumn(h.texts(scoreField, penaltyField), o.DecimalMark),
		dates:   dates(o.DateOrder).forColumn(h.texts(atField), o.DateOrder),
		zone:    cmp.Or(o.Zone, time.UTC),

		pointIsDecimal: o.DecimalMark == "" && (h.isVerbatim || o.Decimals >= 3 && (h.delimiter == ',' || h.line == jsonHeaderLine)),
		mayHaveTotals:  !o.KeepTotals && !h.isExport && h.line != jsonHeaderLine,
	}
}

// texts yields the cells of some columns that were typed, and so show their
// writer's habits. It passes over faults, which reading the rows will report.
func (h *header) texts(columns ...field) iter.Seq[string] {
	return func(yield func(string) bool) {
		for r, err := range h.body() {
			for _, f := range columns {
				if c := h.cell(r, f); err == nil && r.err == nil && c.kind == textCell && !yield(c.trimmed()) {
					return
				}
			}
		}
	}
}

var (
	totalLabel = regexp.MustCompile(`^(?i:(grand |sub-?)?totals?|sum|average|summe|gesamt|totale|totaal|итого|합계|合计|合計):?$`)
	// unwrap joins the lines of a cell that was wrapped by hand.
	unwrap = strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ")
)

func (v *values) read(r record) (d ranking.Draft, nickname string, err error) {
	for f := range fieldCount {
		switch c := v.cell(r, f); {
		case f <= scoreField && c.trimmed() == "":
			return d, "", fmt.Errorf("has no %s in the column %q", fields[f].name, v.names[v.column[f]])
		case c.kind == unusableCell && c.text != "":
			return d, "", fmt.Errorf("%s is %.40s, which is neither text nor a number", fields[f].name, c.text)
		}
	}
	d = ranking.Draft{
		Kind: ranking.KindScore, UserID: v.name(r, userField),
		Task: v.cell(r, taskField).trimmed(), EventID: v.cell(r, eventIDField).trimmed(),
		TargetID: v.cell(r, replacesField).trimmed(),
	}
	if v.mayHaveTotals && totalLabel.MatchString(d.UserID) {
		return d, "", fmt.Errorf("%q looks like a sum of other rows; if it is a user, pass --keep-totals", d.UserID)
	}
	if d.Score, err = v.score(v.cell(r, scoreField)); err != nil {
		return d, "", err
	}
	if c := v.cell(r, penaltyField); c.trimmed() != "" {
		if d.Penalty, err = readNumber("penalty", c, v.numbers, ranking.ParseInteger); err != nil {
			return d, "", err
		}
	}
	if text := v.cell(r, atField).trimmed(); text != "" {
		d.AtGiven = true
		d.At, err = v.instant(text)
	}
	return d, unwrap.Replace(v.name(r, nicknameField)), err
}

// name reads a user id or a nickname. Our export keeps their spaces, and puts
// one apostrophe before any that a spreadsheet would run or trim.
func (v *values) name(r record, f field) string {
	text := v.cell(r, f).text
	if !v.isVerbatim || strings.HasPrefix(text, " ") { // which we would have marked
		text = strings.TrimSpace(text)
	}
	if v.isExport {
		return fromText(text)
	}
	return text
}

func (v *values) score(c cell) (ranking.Decimal, error) {
	score, err := readNumber("score", c, v.numbers, ranking.ParseDecimal)
	text := c.trimmed()
	if !v.pointIsDecimal || !plain.MatchString(text) {
		return score, err
	}
	asWritten, asWrittenErr := ranking.ParseDecimal("score", text)
	switch {
	case errors.Is(err, errAmbiguous):
		return asWritten, asWrittenErr
	case err == nil && score != asWritten:
		return score, fmt.Errorf("score %q %w, because other rows have a decimal comma; pass --decimal-mark point for %s, or --decimal-mark comma for %s",
			text, errAmbiguous, asWritten, score)
	}
	return score, err
}

func readNumber[N int64 | ranking.Decimal](name string, c cell, column convention[DecimalMark, string], parse func(field, text string) (N, error)) (n N, err error) {
	text := c.trimmed()
	if c.kind != numberCell {
		if text, err = column.read(name, text); err != nil {
			return n, err
		}
	}
	return parse(name, text)
}

func (v *values) instant(text string) (ranking.Instant, error) {
	written, err := v.dates.read("at", text)
	if err != nil {
		return 0, err
	}
	at, err := written.in(v.zone)
	if err != nil {
		return 0, fmt.Errorf("at %q %w", text, err)
	}
	if year := at.Time().Year(); year < 1 || year > 9999 {
		return 0, fmt.Errorf("at %q is outside the years 1 to 9999", text)
	}
	return at, nil
}
