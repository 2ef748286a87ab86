package ranking

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDecimalsAreExact(t *testing.T) {
	for text, want := range map[string]string{
		"0": "0", "-0.0": "0", "1.50": "1.5", "-0.000000001": "-0.000000001", "12e2": "1200", "1200e-3": "1.2",
		"999999.999999999": "999999.999999999", "5.000000000000000000000": "5",
	} {
		d, err := ParseDecimal("score", text)
		require.NoError(t, err, text)
		require.Equal(t, want, d.String())
	}
	for _, text := range []string{"", "x", "1,5", " 1", "Inf", "0x10", "1e15", "-1000000000000000", "1e-10", "1e-999999999", "9999999.999999999"} {
		_, err := ParseDecimal("score", text)
		require.Equal(t, Invalid, KindOf(err), text)
	}
}

func TestKeysSortAsTheirBytesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	values := []int64{-MaxScore, -256, -1, 0, 1, 255, 256, MaxScore}
	pick := func() int64 { return values[random.IntN(len(values))] }
	for range 20_000 {
		a, b := Key{pick(), pick(), Instant(pick()), pick()}, Key{pick(), pick(), Instant(pick()), pick()}
		require.Equal(t, a.Compare(b), cmp.Or(cmp.Compare(b.Score, a.Score), bytes.Compare(b.Tiebreak(), a.Tiebreak())))
		parsed, err := ParseCursor(a.Cursor())
		require.NoError(t, err)
		require.Equal(t, a, parsed)
	}
}
