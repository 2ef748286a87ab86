package ranking

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

const (
	// MaxScore bounds scaled scores, penalties and their totals: 15 digits
	// survive a float64, in a client and in a ZSet.
	MaxScore = 999_999_999_999_999
	// MaxDecimals is the most places that a contest can keep.
	MaxDecimals = 9

	// maxNumberBytes also bounds the exponent, so that 1e999999999 is refused
	// before anything computes it.
	maxNumberBytes = 64
)

// A Decimal is the exact number Units ÷ 10^Places.
type Decimal struct {
	Units  int64
	Places int
}

// ParseDecimal reads a number and drops its trailing zeros. It never rounds.
func ParseDecimal(field, text string) (Decimal, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && inRange(n) {
		return Decimal{Units: n}, nil
	}
	if len(text) > maxNumberBytes {
		return Decimal{}, notANumber(field)
	}
	d, err := decimal.NewFromString(text)
	if err != nil {
		return Decimal{}, notANumber(field)
	}
	if d.Exponent() > maxNumberBytes {
		return Decimal{}, outOfRange(field)
	}
	for places := 0; places <= MaxDecimals && d.Exponent() >= -maxNumberBytes; places++ {
		if units := d.Shift(int32(places)); units.IsInteger() {
			if units.Abs().GreaterThan(decimal.NewFromInt(MaxScore)) {
				return Decimal{}, outOfRange(field)
			}
			return Decimal{Units: units.IntPart(), Places: places}, nil
		}
	}
	return Decimal{}, tooManyPlaces(field, text)
}

// ParseInteger reads a whole number within ±MaxScore.
func ParseInteger(field, text string) (int64, error) {
	d, err := ParseDecimal(field, text)
	if err == nil && d.Places > 0 || errors.Is(err, errTooManyPlaces) {
		return 0, InvalidField(field, "must be a whole number, not %s", text)
	}
	return d.Units, err
}

// Scale returns the score d in units of 10^-decimals.
func (d Decimal) Scale(field string, decimals int) (int64, error) {
	if d.Places > decimals {
		return 0, InvalidField(field, "%s has more decimal places than the contest keeps (%d); "+
			"round it first, or use a contest with more decimals", d, decimals)
	}
	units := d.Units
	for range decimals - d.Places {
		units *= 10
		if !inRange(units) {
			return 0, outOfRange(field)
		}
	}
	return units, nil
}

// Append writes d as a JSON number with no exponent and no trailing zeros.
func (d Decimal) Append(b []byte) []byte {
	for d.Places > 0 && d.Units%10 == 0 {
		d.Units /= 10
		d.Places--
	}
	if d.Places == 0 {
		return strconv.AppendInt(b, d.Units, 10)
	}
	if d.Units < 0 {
		b = append(b, '-')
		d.Units = -d.Units
	}
	one := int64(math.Pow10(d.Places))
	b = strconv.AppendInt(b, d.Units/one, 10)
	// Adding 10^Places pads the fraction with zeros. Its leading 1 is then overwritten by the point.
	point := len(b)
	b = strconv.AppendInt(b, one+d.Units%one, 10)
	b[point] = '.'
	return b
}

func (d Decimal) String() string { return string(d.Append(nil)) }

// MarshalJSON writes d as a number.
func (d Decimal) MarshalJSON() ([]byte, error) { return d.Append(nil), nil }

// UnmarshalJSON reads a number, or a string that holds one.
func (d *Decimal) UnmarshalJSON(text []byte) (err error) {
	*d, err = ParseDecimal("number", strings.Trim(string(text), `"`))
	return err
}

func (d Decimal) exact() decimal.Decimal { return decimal.New(d.Units, -int32(d.Places)) }

func (d Decimal) isBelow(other Decimal) bool { return d.exact().LessThan(other.exact()) }

// ceil rounds d up to a whole number. d must not be negative.
func (d Decimal) ceil() int64 {
	one := int64(math.Pow10(d.Places))
	return (d.Units + one - 1) / one
}

func inRange(n int64) bool { return -MaxScore <= n && n <= MaxScore }

func outOfRange(what string) *Error {
	return Invalid.Errorf("out_of_range", "%s must have at most 15 digits, counting the contest's decimal places", what)
}

var errTooManyPlaces = errors.New("no contest keeps more than " + strconv.Itoa(MaxDecimals))

// tooManyPlaces does not tell a client of MaxDecimals, since its contest may keep fewer.
func tooManyPlaces(field, text string) *Error {
	return InvalidField(field, "%s has more decimal places than the contest keeps; "+
		"round it to the contest's decimals first", text).Because(errTooManyPlaces)
}

func notANumber(field string) *Error {
	return InvalidField(field, "must be a number of at most 15 digits, such as 12 or -0.5")
}
