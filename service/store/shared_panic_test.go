package store

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPanicIsTheErrorOfASharedCall(t *testing.T) {
	var group SharedCalls[string, int]
	_, err := group.Do(t.Context(), "key", func(context.Context) (int, error) { panic("on purpose") })
	require.ErrorContains(t, err, "panic: on purpose")
	value, err := group.Do(t.Context(), "key", func(context.Context) (int, error) { return 1, nil })
	require.NoError(t, err)
	require.Equal(t, 1, value)
}
