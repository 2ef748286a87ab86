package results

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A numberFormat is what a workbook's style says about the number in a cell.
// It does not round to the display: a cell that shows 1.2 and holds 1.234 is 1.234.
type numberFormat struct {
	isDate, isDuration bool // stored in days
	endsInMinutes      bool // of a duration that shows no seconds
	isPercentage       bool // stored as a fraction
	minDigits          int  // 3 for the format 000, which shows 7 as 007
}

// read turns a cell's stored number into text. It rounds a duration to milliseconds, the finest unit that
// a spreadsheet shows. A duration is often the difference of two dates, and so has their rounding errors.
func (f numberFormat) read(value float64, from1904 bool) cell {
	const secondsPerDay = 24 * 60 * 60
	switch {
	case f.isPercentage:
		return cell{plainNumber(value*100) + "%", numberCell}
	case f.isDuration:
		seconds := plainNumber(math.Round(value*secondsPerDay*1e3) / 1e3)
		if f.endsInMinutes {
			return cell{seconds, hoursCell}
		}
		return cell{seconds, durationCell}
	case f.isDate:
		epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
		if from1904 {
			epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
		}
		// Below a millisecond, a count of days since 1900 holds only noise.
		t := time.UnixMilli(epoch.UnixMilli() + int64(math.Round(value*secondsPerDay*1e3)))
		return cell{text: t.UTC().Format("2006-01-02T15:04:05.999")}
	}
	text := plainNumber(value)
	if value >= 0 && len(text) < f.minDigits {
		text = strings.Repeat("0", f.minDigits-len(text)) + text
	}
	return cell{text, numberCell}
}

// plainNumber keeps a fraction to the 15 digits that a spreadsheet does, so
// that a cell of =0.1+0.2 is 0.3.
func plainNumber(value float64) string {
	if value != math.Trunc(value) {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64) // strconv wrote it
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

type styleSheet struct {
	Formats []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		Format int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

func (s styleSheet) formats() []numberFormat {
	custom := map[int]numberFormat{}
	for _, format := range s.Formats {
		custom[format.ID] = customFormat(format.Code)
	}
	formats := make([]numberFormat, len(s.Styles))
	for i, style := range s.Styles {
		var isCustom bool
		if formats[i], isCustom = custom[style.Format]; !isCustom {
			formats[i] = builtInFormat(style.Format)
		}
	}
	return formats
}

// builtInFormat returns one of the formats that a workbook uses without defining them.
func builtInFormat(id int) numberFormat {
	switch {
	case id == 9, id == 10:
		return numberFormat{isPercentage: true}
	case 18 <= id && id <= 21, id == 32, id == 33, 45 <= id && id <= 47:
		return numberFormat{isDuration: true, endsInMinutes: id == 18 || id == 20 || id == 32}
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return numberFormat{isDate: true}
	}
	return numberFormat{}
}

// formatLiteral matches quoted and escaped text, colours and locales, but not [h], [mm] or [ss].
var formatLiteral = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*[^\]hms][^\]]*\]`)

func customFormat(code string) numberFormat {
	switch code = formatLiteral.ReplaceAllString(strings.ToLower(code), ""); {
	case strings.ContainsAny(code, "yd"):
		return numberFormat{isDate: true}
	case strings.ContainsAny(code, "hms"):
		return numberFormat{isDuration: true, endsInMinutes: !strings.Contains(code, "s")}
	case strings.Contains(code, "%"):
		return numberFormat{isPercentage: true}
	case strings.Trim(code, "0") == "":
		return numberFormat{minDigits: len(code)}
	}
	return numberFormat{}
}
