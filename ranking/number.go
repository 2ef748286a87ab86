package ranking

import (
	"cmp"
	"math"
	"math/bits"
	"strconv"
)

// A Number is the exact value of a tie-break, or a sum of those. Unlike a score it is not scaled by
// the settings, since a tie-break's decimals may change while its values are in the log.
type Number struct {
	whole int64 // rounded down
	nanos int64 // what is left, from 0 up to nanosPerWhole
}

const nanosPerWhole = 1_000_000_000

func powerOfTen(n int) int64 { return int64(math.Pow10(n)) }

// Number returns the same value in the other form.
func (d Decimal) Number() Number {
	if d.Places == 0 {
		return Number{whole: d.Units}
	}
	one := powerOfTen(d.Places)
	return carried(d.Units/one, d.Units%one*(nanosPerWhole/one))
}

// carried takes nanos that are off their range by at most one whole.
func carried(whole, nanos int64) Number {
	switch {
	case nanos < 0:
		return Number{whole - 1, nanos + nanosPerWhole}
	case nanos >= nanosPerWhole:
		return Number{whole + 1, nanos - nanosPerWhole}
	}
	return Number{whole, nanos}
}

func (n Number) plus(other Number) Number  { return carried(n.whole+other.whole, n.nanos+other.nanos) }
func (n Number) minus(other Number) Number { return carried(n.whole-other.whole, n.nanos-other.nanos) }
func (n Number) negated() Number           { return Number{}.minus(n) }

func (n Number) magnitude() Number {
	if n.whole < 0 {
		return n.negated()
	}
	return n
}

func (n Number) compare(other Number) int {
	return cmp.Or(cmp.Compare(n.whole, other.whole), cmp.Compare(n.nanos, other.nanos))
}

// hasAtMost reports whether n needs no more than some decimal places.
func (n Number) hasAtMost(places int) bool { return n.nanos%powerOfTen(MaxDecimals-places) == 0 }

// fits reports whether n has at most 15 digits, counting some decimal places.
func (n Number) fits(places int) bool { return n.magnitude().whole <= MaxScore/powerOfTen(places) }

// Append writes n as a JSON number with no exponent and no trailing zeros.
func (n Number) Append(b []byte) []byte {
	if n.whole < 0 {
		b = append(b, '-')
	}
	n = n.magnitude()
	b = strconv.AppendInt(b, n.whole, 10)
	if n.nanos == 0 {
		return b
	}
	var fraction [len("0.") + MaxDecimals]byte
	return append(b, Decimal{Units: n.nanos, Places: MaxDecimals}.Append(fraction[:0])[len("0"):]...)
}

func (n Number) String() string { return string(n.Append(nil)) }

// A packed number sorts as its value does, and tells its own length, so that several can follow each
// other in a key. The form is stored.
//
// It begins with an integer: twice the whole part, plus one if a fraction follows. A small integer
// is one byte. For any other, the first byte has its sign and its length, and its low bytes follow.
// A fraction has a byte for each two digits: twice their value, plus one if more follow.
const (
	// No number begins with a zero byte, so that byte can end a list and sort below any longer one.
	endOfList = 0

	firstSmallByte = 1 + 8   // those below say 8 to 1 bytes of a negative integer
	lastSmallByte  = 255 - 8 // those above say 1 to 8 bytes of a positive one
	leastSmall     = -79
	mostSmall      = leastSmall + lastSmallByte - firstSmallByte

	// firstPairNanos is the value of the first two digits of a fraction, in tenths of a nano.
	firstPairNanos = 100_000_000
)

func (n Number) pack(b []byte) []byte {
	b = packInteger(b, 2*n.whole+oneIf(n.nanos != 0))
	for rest, unit := 10*n.nanos, int64(firstPairNanos); rest != 0; unit /= 100 {
		pair := rest / unit
		rest %= unit
		b = append(b, byte(2*pair+oneIf(rest != 0)))
	}
	return b
}

func packInteger(b []byte, n int64) []byte {
	var length int
	switch {
	case n < leastSmall:
		length = (bits.Len64(uint64(^n)) + 7) / 8
		b = append(b, byte(firstSmallByte-length))
	case n > mostSmall:
		length = (bits.Len64(uint64(n)) + 7) / 8
		b = append(b, byte(lastSmallByte+length))
	default:
		return append(b, byte(n-leastSmall+firstSmallByte))
	}
	for length--; length >= 0; length-- {
		b = append(b, byte(n>>(8*length)))
	}
	return b
}

// packed is bytes that are read from the start. Past their end they read as zeros, because the keys of
// a board that is being built may still be those of other rules.
type packed string

func (p *packed) nextByte() byte {
	if *p == "" {
		return 0
	}
	b := (*p)[0]
	*p = (*p)[1:]
	return b
}

func (p *packed) nextText(length int) string {
	text := (*p)[:min(length, len(*p))]
	*p = (*p)[len(text):]
	return string(text)
}

// endsList takes the next byte if it is the end of a list.
func (p *packed) endsList() bool {
	if *p != "" && (*p)[0] != endOfList {
		return false
	}
	p.nextByte()
	return true
}

func (p *packed) nextInteger() (n int64) {
	var length int
	switch first := int(p.nextByte()); {
	case first < firstSmallByte:
		n, length = -1, firstSmallByte-first
	case first > lastSmallByte:
		length = first - lastSmallByte
	default:
		return int64(first - firstSmallByte + leastSmall)
	}
	for range length {
		n = n<<8 | int64(p.nextByte())
	}
	return n
}

func (p *packed) nextNumber() Number {
	integer := p.nextInteger()
	var tenths int64
	for more, unit := integer&1, int64(firstPairNanos); more != 0; unit /= 100 {
		pair := int64(p.nextByte())
		tenths += pair / 2 * unit
		more = pair & 1
	}
	return carried(integer>>1, tenths/10)
}
