package results

import (
	"regexp"
	"strconv"
	"strings"
)

// sportNumbers reads all that [numbers] reads, and also 4½ and 1h02m03s.
var sportNumbers = convention[DecimalMark, string]{
	flag: numbers.flag, what: numbers.what, styles: numbers.styles,
	parse: func(text string, mark DecimalMark) (string, bool) {
		if number, ok := parseNumber(text, mark); ok {
			return number, true
		}
		text = normalize(text, mark)
		if number, ok := parseFraction(text); ok {
			return number, true
		}
		return parseUnits(text)
	},
}

var (
	// A fraction with a slash needs a whole part, since 1/2 may be one point out of two.
	fraction  = regexp.MustCompile(`^([-+]?)(?:(\d*) ?([¼½¾])|(\d+) (1/4|1/2|3/4))$`)
	fractions = map[string]string{"¼": ".25", "½": ".5", "¾": ".75", "1/4": ".25", "1/2": ".5", "3/4": ".75"}
)

func parseFraction(text string) (string, bool) {
	m := fraction.FindStringSubmatch(text)
	if m == nil {
		return "", false
	}
	return m[1] + "0" + m[2] + m[4] + fractions[m[3]+m[5]], true
}

const secondsUnit = `s|secs?|seconds?`

var timeWithUnits = regexp.MustCompile(`^([-+]?)(?:(\d{1,6}) ?(?:h|hrs?|hours?) ?)?` +
	`(?:(\d{1,6}) ?(m|mn|mins?|minutes?|['′]|$) ?)?` +
	`(?:([0-5]?\d)(\.\d+)? ?(` + secondsUnit + `|["″”]|'')?)?$`)

// parseUnits reads a time such as 1h02m03s into seconds. It refuses those that
// may as well be lengths: 58m, 1m85 and 5'10".
func parseUnits(text string) (string, bool) {
	m := timeWithUnits.FindStringSubmatch(strings.ToLower(text))
	if m == nil {
		return "", false
	}
	sign := m[1]
	hours := m[2]
	minutes := m[3]
	minutesUnit := m[4]
	seconds := m[5]
	decimals := m[6]
	lastUnit := m[7]
	saysMinutes := strings.Contains(minutesUnit, "n")
	saysSeconds := strings.HasPrefix(lastUnit, "s")
	switch {
	case hours == "" && !saysMinutes && !saysSeconds:
		return "", false
	case hours != "" && digits(minutes) >= 60:
		return "", false
	case minutes == "" && seconds != "" && lastUnit == "": // 1h02.5 has a fraction but no unit for it
		return "", false
	}
	total := (int64(digits(hours))*60+int64(digits(minutes)))*60 + int64(digits(seconds))
	return sign + strconv.FormatInt(total, 10) + decimals, true
}

var (
	outOf       = regexp.MustCompile(`^([-+]?[\d.,]+)\s*/\s*(\d[\d.,]*)$`)
	onlySeconds = regexp.MustCompile(`^([-+]?[\d.,]+) ?(?i:` + secondsUnit + `)$`)
	percentage  = regexp.MustCompile(`^([-+−]?[\d.,]+)\pZ?[%％]$`)
	evenPar     = regexp.MustCompile(`^(?i:e|even)$`)
)

// bareNumber strips what surrounds the number of a score: the maximum in "8.00 / 10", the
// units in "9.58 s" and "85%", and the space in "+ 4.2". It returns that maximum too.
func bareNumber(text string) (number, maximum string) {
	if gap, isSpaced := strings.CutPrefix(text, "+ "); isSpaced {
		text = "+" + gap
	}
	if !strings.ContainsAny(text, "/sS%％") { // most scores need no regular expression
		return text, ""
	}
	if m := outOf.FindStringSubmatch(text); m != nil {
		return m[1], m[2]
	}
	if m := percentage.FindStringSubmatch(text); m != nil {
		return m[1], ""
	}
	if m := onlySeconds.FindStringSubmatch(text); m != nil {
		return m[1], ""
	}
	return text, ""
}
