package ranking

import (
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
