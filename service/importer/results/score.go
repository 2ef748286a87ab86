package results

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A writtenScore is the value of a cell, with what its spelling says about it.
type writtenScore struct {
	value        ranking.Decimal
	text         string
	line         int
	isTime       bool
	hasPlus      bool
	isPercentage bool
	isUnreadable bool // a time whose value is unknown, because its cell or its line is bad
}

// otherThan returns the bare number of a score that was read as another, or nil; see [Row.OtherScore].
func (s writtenScore) otherThan(read ranking.Decimal) *ranking.Decimal {
	if s.isPercentage {
		if fraction, err := ranking.ParseDecimal("score", exact(s.value).Shift(-2).String()); err == nil {
			return &fraction
		}
	} else if s.value != read {
		return new(s.value)
	}
	return nil
}

// score reads a cell in one of the score columns.
func (v *values) score(c notedCell, line, column int) (s writtenScore, err error) {
	s = writtenScore{text: c.trimmed(), line: line}
	number, maximum := bareNumber(s.text)
	s.isPercentage = number != s.text && percentage.MatchString(s.text)
	switch {
	case s.isPercentage && v.survey().hasTimes:
		return s, fmt.Errorf("score %.40q is a percentage among times", s.text)
	case s.isPercentage && v.survey().columns[column].hasBareFraction:
		return s, fmt.Errorf("score %.40q %w: the column also has a fraction with no %%, which may be a share of 1; "+
			"give every score of the column a %%", s.text, errAmbiguous)
	case maximum != "" && !v.survey().isOutOf(column):
		return s, fmt.Errorf(
			"score %.40q may be points or a fraction; write it as one number, "+
				"or give every score of the column the same maximum",
			s.text)
	case evenPar.MatchString(s.text) && !v.survey().isToPar():
		return s, fmt.Errorf(
			"score %q may be even par or a word such as eliminated, and the other scores do not say; write 0 for par",
			s.text)
	case evenPar.MatchString(s.text):
		return s, nil
	}
	s.value, err = v.decimal("score", cell{number, c.kind}, v.options.Decimals)
	s.isTime = c.isTime()
	s.hasPlus = strings.HasPrefix(number, "+") || strings.HasPrefix(number, "＋")
	if err != nil {
		return s, err
	}
	return s, v.checkBrackets(c, s)
}

// isTime is meaningful only for a cell that has been read as a number.
func (c cell) isTime() bool {
	return c.kind == durationCell || c.kind == hoursCell || strings.ContainsAny(c.text, ":：hmsHMS")
}

// pointIsDecimal reports whether an ambiguous number such as 97.304 is a fraction, given the decimals that
// the contest keeps for it. It is in our own export. It also is in JSON and comma-separated files if the
// contest keeps thousandths, since those formats do not come from a locale with a decimal comma.
func (v *values) pointIsDecimal(decimals int) bool {
	isCommaOrJSON := v.delimiter == ',' || v.line == jsonHeaderLine
	return v.options.DecimalMark == "" && (v.isVerbatim || decimals >= 3 && isCommaOrJSON)
}

// decimal reads a score or the value of a tie-break.
func (v *values) decimal(name string, c cell, decimals int) (ranking.Decimal, error) {
	score, err := readNumber(name, c, v.numbers, ranking.ParseDecimal)
	text := c.trimmed()
	if !v.pointIsDecimal(decimals) || !plain.MatchString(text) {
		return score, err
	}
	asWritten, asWrittenErr := ranking.ParseDecimal(name, text)
	switch {
	case errors.Is(err, errAmbiguous):
		return asWritten, asWrittenErr
	case err == nil && score != asWritten:
		return score, fmt.Errorf("%s %q %w, because other rows have a decimal comma; "+
			"pass --decimal-mark point for %s, or --decimal-mark comma for %s",
			name, text, errAmbiguous, asWritten, score)
	}
	return score, err
}

// A survey sums up all the scores of a file, to decide how an ambiguous one is meant.
type survey struct {
	hasSigns, hasTimes bool
	hasBracketedCode   bool // as in "(4.0 DNC)"
	columns            map[int]columnSurvey
}

type columnSurvey struct {
	maximum        string // of the first score, and empty if it has none
	hasOtherMaxima bool
	hasNonFraction bool // a score that nobody would write for a half or a quarter

	hasBareFraction    bool // such as 0.85, which may be 85%
	highestWithoutCode decimal.Decimal
}

// isToPar reports whether the scores are counted from par, as in golf.
func (s survey) isToPar() bool { return s.hasSigns && !s.hasTimes }

// isOutOf reports whether a column holds points out of one maximum, as a quiz does.
func (s survey) isOutOf(column int) bool {
	return !s.columns[column].hasOtherMaxima && s.columns[column].hasNonFraction
}

var belowOne = regexp.MustCompile(`^0*\.0*[1-9]`)

// surveyScores ignores errors, which reading the rows will report.
func (h *header) surveyScores() survey {
	s := survey{columns: map[int]columnSurvey{}}
	for r := range h.body() {
		for _, column := range h.columns[scoreField] {
			c := withoutNotes(r.at(column))
			s.hasBracketedCode = s.hasBracketedCode || c.isBracketed && c.hasCode
			number, maximum := bareNumber(c.trimmed())
			fit, value, _ := sportNumbers.try(number, sportNumbers.styles)
			if fit == nil {
				continue
			}
			s.hasSigns = s.hasSigns || strings.IndexAny(value, "+-") == 0
			s.hasTimes = s.hasTimes || c.isTime()
			seen, known := s.columns[column]
			if !known {
				seen.maximum = maximum
			}
			seen.hasOtherMaxima = seen.hasOtherMaxima || maximum != seen.maximum
			seen.hasNonFraction = seen.hasNonFraction || fractions[c.trimmed()] == ""
			seen.hasBareFraction = seen.hasBareFraction || number == c.trimmed() && belowOne.MatchString(value)
			if n, err := decimal.NewFromString(value); err == nil && !c.hasCode {
				seen.highestWithoutCode = decimal.Max(seen.highestWithoutCode, n)
			}
			s.columns[column] = seen
		}
	}
	return s
}
