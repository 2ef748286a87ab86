package results

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// A DecimalMark stands between a number's whole part and its fraction.
type DecimalMark string

// The decimal marks. Whichever is not the mark may group thousands.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

// numbers reads a number or a duration into the spelling of ranking.ParseDecimal.
var numbers = convention[DecimalMark, string]{
	flag: "--decimal-mark", what: "a number or a time such as 1:37.304",
	styles: []DecimalMark{Point, Comma}, parse: parseNumber,
}

var (
	typography = strings.NewReplacer(
		"\u2212", "-", "\u2013", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2019", "'")
	swapMarks = strings.NewReplacer(".", ",", ",", ".")
	ungroup   = strings.NewReplacer(",", "", " ", "", "'", "")

	plain = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	// The second form is India's 12,34,567.
	grouped = regexp.MustCompile(`^[-+]?([1-9]\d{0,2}([, ']\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?$`)
	clock   = regexp.MustCompile(`^([-+]?)(\d{1,9})(?::([0-5]\d))?:([0-5]\d)(\.\d+)?$`)
)

func parseNumber(text string, mark DecimalMark) (string, bool) {
	if strings.Trim(text, "0123456789") == "" {
		return text, text != ""
	}
	text = normalize(text, mark)
	if plain.MatchString(text) || grouped.MatchString(text) {
		return ungroup.Replace(text), true
	}
	m := clock.FindStringSubmatch(text)
	if m == nil {
		return "", false
	}
	sign := m[1]
	parts := m[2:5]
	fraction := m[5]
	var seconds int64
	for _, part := range parts {
		if part != "" {
			seconds = seconds*60 + int64(digits(part))
		}
	}
	return sign + strconv.FormatInt(seconds, 10) + fraction, true
}

// normalize respells a number with a decimal point, and with ASCII digits and signs.
func normalize(text string, mark DecimalMark) string {
	text = typography.Replace(width.Fold.String(text))
	if mark == Comma {
		return swapMarks.Replace(text)
	}
	return text
}

// digits reads what a pattern has matched as at most nine digits, or none.
func digits(text string) int {
	n, _ := strconv.Atoi(cmp.Or(text, "0"))
	return n
}
