package cache_test

import (
	"testing"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
