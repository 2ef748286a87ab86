package cache

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// Redis lists equal scores by their members' bytes. So a member is a prefix, made of the rest of the key,
// and then the user's id. That is exact at any score, as a time folded into the float would not be.
//
// The prefix of a plain key is its 24 stored bytes. Any other is longer, and ends with a zero byte,
// which no id has. A float cannot hold both a tier and a score, so outside tier 0 it has only the tier,
// and the score comes first in the prefix.

const (
	endOfPrefix = 0
	scoreBytes  = 8
)

func floatOf(k ranking.Key) string {
	if k.Tier != 0 {
		return text(k.Tier.Base())
	}
	return text(k.Score)
}

func appendPrefix(b []byte, k ranking.Key) []byte {
	if k.Tier != 0 { // Flipping the sign makes the bytes sort as the numbers do.
		b = binary.BigEndian.AppendUint64(b, uint64(k.Score^math.MinInt64))
	}
	b = k.AppendTiebreak(b)
	if !k.IsPlain() {
		b = append(b, endOfPrefix)
	}
	return b
}

func memberOf(e ranking.Entry) string {
	const usualBytes = 128
	return string(append(appendPrefix(make([]byte, 0, usualBytes), e.Key), e.UserID...))
}

// appendPairs adds each entry's score and member.
func appendPairs(args []string, entries []ranking.Entry) []string {
	for _, e := range entries {
		args = append(args, floatOf(e.Key), memberOf(e))
	}
	return args
}

// entriesOf reads members that are each followed by their score.
func entriesOf(reply []string) []ranking.Entry {
	entries := make([]ranking.Entry, len(reply)/2)
	for i := range entries {
		entries[i] = entryOf(reply[2*i], reply[2*i+1])
	}
	return entries
}

func entryOf(member, score string) ranking.Entry {
	// Redis prints a score as a float, perhaps with an exponent.
	value, _ := strconv.ParseFloat(score, 64)
	stored := int64(value)
	end := strings.LastIndexByte(member, endOfPrefix)
	if end < ranking.PlainTiebreakBytes {
		end = min(len(member), ranking.PlainTiebreakBytes)
		return ranking.Entry{UserID: member[end:], Key: ranking.KeyOf(stored, []byte(member[:end]))}
	}
	tiebreak := []byte(member[:end])
	if stored != 0 && stored%ranking.Tier(1).Base() == 0 {
		stored += int64(binary.BigEndian.Uint64(tiebreak)) ^ math.MinInt64
		tiebreak = tiebreak[scoreBytes:]
	}
	return ranking.Entry{UserID: member[end+1:], Key: ranking.KeyOf(stored, tiebreak)}
}
