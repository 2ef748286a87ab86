package ranking

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"math"
)

// TiebreakBytes is the length of [Key.Tiebreak].
const TiebreakBytes = 24

// A Key is a place in a board's order. No two entries of a board share one,
// because Seq names an event and an event has one user.
type Key struct {
	Score      int64 // scaled, and negated where lower wins: higher is always better
	Penalty    int64
	AchievedAt Instant
	Seq        int64
}

// Compare is negative when k comes before other on a board.
func (k Key) Compare(other Key) int {
	if k.Score != other.Score {
		return cmp.Compare(other.Score, k.Score)
	}
	return cmp.Or(
		cmp.Compare(k.Penalty, other.Penalty),
		cmp.Compare(k.AchievedAt, other.AchievedAt),
		cmp.Compare(k.Seq, other.Seq),
	)
}

// Next returns the first key that could come after k.
func (k Key) Next() Key {
	k.Seq++
	return k
}

// Tiebreak returns all of k but its score, as bytes that sort higher for the
// better entry. SQL and Redis can then list by (score, tiebreak), descending.
// The XOR flips every bit but the sign, which reverses the order of signed numbers.
func (k Key) Tiebreak() []byte {
	b := make([]byte, 0, TiebreakBytes)
	for _, n := range [...]int64{k.Penalty, int64(k.AchievedAt), k.Seq} {
		b = binary.BigEndian.AppendUint64(b, uint64(n^math.MaxInt64))
	}
	return b
}

// KeyOf is the inverse of [Key.Tiebreak]. Missing bytes count as zero.
func KeyOf(score int64, tiebreak []byte) Key {
	var b [TiebreakBytes]byte
	copy(b[:], tiebreak)
	field := func(i int) int64 { return int64(binary.BigEndian.Uint64(b[8*i:])) ^ math.MaxInt64 }
	return Key{Score: score, Penalty: field(0), AchievedAt: Instant(field(1)), Seq: field(2)}
}

const (
	cursorFormat = 1
	cursorBytes  = 1 + 8 + TiebreakBytes
)

// Cursor returns the opaque text that asks for the entries after k.
func (k Key) Cursor() string {
	b := binary.BigEndian.AppendUint64([]byte{cursorFormat}, uint64(k.Score))
	return base64.RawURLEncoding.EncodeToString(append(b, k.Tiebreak()...))
}

// ParseCursor is the inverse of [Key.Cursor]. It refuses a key whose [Key.Next] would overflow.
func ParseCursor(text string) (Key, error) {
	b, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil && len(b) == cursorBytes && b[0] == cursorFormat {
		if k := KeyOf(int64(binary.BigEndian.Uint64(b[1:])), b[9:]); inRange(k.Score) && k.Seq < math.MaxInt64 {
			return k, nil
		}
	}
	return Key{}, InvalidField("cursor", "must be the next_cursor of an earlier page, unchanged")
}

// An Entry is one user's line on a board.
type Entry struct {
	UserID string
	Key
}
