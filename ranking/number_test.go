package ranking

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// randomDecimal has any number of digits and of places, and is often near a boundary of the packed form.
func randomDecimal(random *rand.Rand) Decimal {
	units := oneOf(random, random.Int64N(200), 1<<random.IntN(50)-random.Int64N(2), random.Int64N(powerOfTen(random.IntN(16))))
	return Decimal{Units: oneOf(random, units, -units), Places: oneOf(random, 0, 0, 1, random.IntN(MaxDecimals+1))}
}

func TestPackedNumbersSortAndAddAsDecimalsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 13))
	for range 20_000 {
		a, b := randomDecimal(random), randomDecimal(random)
		x, y := a.Number(), b.Number()
		require.Equal(t, a.String(), x.String())
		require.Equal(t, a.exact().Add(b.exact()).String(), x.plus(y).String())
		require.Equal(t, a.exact().Sub(b.exact()).String(), x.minus(y).String())
		require.Equal(t, a.exact().Cmp(b.exact()), bytes.Compare(x.pack(nil), y.pack(nil)), "%s and %s", a, b)

		both := packed(y.pack(x.pack(nil)))
		require.False(t, both.endsList())
		require.Equal(t, []Number{x, y}, []Number{both.nextNumber(), both.nextNumber()})
		require.Empty(t, both)
	}
}

func TestThePackedFormIsFixed(t *testing.T) {
	for text, want := range map[string]string{
		"0": "\x58", "-39": "\x0a", "79": "\xf6", "80": "\xf8\xa0", "-40": "\x08\xb0", "2.5": "\x5d\x64",
		"-0.125": "\x57\xaf\x64", "0.000000001": "\x59\x01\x01\x01\x01\x14",
	} {
		d, err := ParseDecimal("value", text)
		require.NoError(t, err)
		require.Equal(t, []byte(want), d.Number().pack(nil), text)
	}
}
