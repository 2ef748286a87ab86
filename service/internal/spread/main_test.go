package spread_test

import (
	"testing"

	"github.com/leaderboard-dev/leaderboard/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
