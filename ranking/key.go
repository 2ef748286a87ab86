package ranking

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"math"
	"strings"
)

// A Key is a place in a board's order. No two entries of a board share one,
// because Seq names an event and an event has one user.
//
// The order is by Tier, Score, Penalty, Tiebreaks, AchievedAt and Seq. Only a contest's rules
// give a key a Tier or Tiebreaks. One that has neither is called plain.
type Key struct {
	Score      int64 // scaled, and negated where lower wins: higher is always better
	Penalty    int64
	AchievedAt Instant
	Seq        int64

	Tier      Tier
	Tiebreaks string // as bytes that sort higher for the better entry; see tiebreaks_key.go
}

// Compare is negative when k comes before other on a board. It always agrees with the order of the stored
// forms, even for keys of different rules, which meet while a board is being built again.
func (k Key) Compare(other Key) int {
	if ours, theirs := k.StoredScore(), other.StoredScore(); ours != theirs {
		return cmp.Compare(theirs, ours)
	}
	if k.Tier != other.Tier || len(k.Tiebreaks) != len(other.Tiebreaks) {
		return k.compareStored(other)
	}
	return cmp.Or(
		cmp.Compare(k.Penalty, other.Penalty),
		strings.Compare(other.Tiebreaks, k.Tiebreaks),
		cmp.Compare(k.AchievedAt, other.AchievedAt),
		cmp.Compare(k.Seq, other.Seq),
	)
}

func (k Key) compareStored(other Key) int {
	var ours, theirs [MaxTiebreakBytes]byte
	return bytes.Compare(other.AppendTiebreak(theirs[:0]), k.AppendTiebreak(ours[:0]))
}

// Next returns the first key that could come after k.
func (k Key) Next() Key {
	k.Seq++
	return k
}

// A key is stored as a number and some bytes, so that SQL and Redis can list by
// (score, tiebreak), descending. The bytes are:
//
//	plain              penalty (8)              achieved_at (8)  seq (8)
//	other    tier (2)  penalty (8)  Tiebreaks   achieved_at (8)  seq (8)
const (
	// PlainTiebreakBytes is the length of a plain key's bytes.
	PlainTiebreakBytes = 24
	// TierBytes is the least by which any other key's are longer.
	TierBytes = 2
	// MaxTiebreakBytes is the width of the columns that store them.
	MaxTiebreakBytes = 255

	stampBytes = 16
)

// IsPlain reports whether the key has no tier and no tie-breaks.
func (k Key) IsPlain() bool { return k.Tier == 0 && k.Tiebreaks == "" }

// StoredScore returns the tier and the score as one number. That of a plain key is its score.
func (k Key) StoredScore() int64 { return k.Tier.Base() + k.Score }

// StoredTiebreak returns the rest of k, as bytes that sort higher for the better entry.
func (k Key) StoredTiebreak() []byte {
	return k.AppendTiebreak(make([]byte, 0, TierBytes+PlainTiebreakBytes+len(k.Tiebreaks)))
}

// AppendTiebreak appends [Key.StoredTiebreak].
func (k Key) AppendTiebreak(b []byte) []byte {
	if !k.IsPlain() {
		b = binary.BigEndian.AppendUint16(b, uint16(k.Tier))
	}
	b = append(appendReversed(b, k.Penalty), k.Tiebreaks...)
	return appendReversed(appendReversed(b, int64(k.AchievedAt)), k.Seq)
}

// appendReversed flips every bit but the sign, so that a lower number gets the higher bytes.
func appendReversed(b []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(b, uint64(n^math.MaxInt64))
}

func readReversed(b []byte) int64 { return int64(binary.BigEndian.Uint64(b)) ^ math.MaxInt64 }

// KeyOf reads a stored key. Bytes that a damaged one lacks count as zero.
func KeyOf(storedScore int64, tiebreak []byte) (k Key) {
	var plain [PlainTiebreakBytes]byte
	if len(tiebreak) < TierBytes+PlainTiebreakBytes {
		copy(plain[:], tiebreak)
	} else {
		const start = TierBytes + PlainTiebreakBytes - stampBytes
		end := len(tiebreak) - stampBytes
		k.Tier = Tier(binary.BigEndian.Uint16(tiebreak))
		k.Tiebreaks = string(tiebreak[start:end])
		copy(plain[:], tiebreak[TierBytes:start])
		copy(plain[PlainTiebreakBytes-stampBytes:], tiebreak[end:])
	}
	k.Score = storedScore - k.Tier.Base()
	k.Penalty = readReversed(plain[:])
	k.AchievedAt = Instant(readReversed(plain[8:]))
	k.Seq = readReversed(plain[16:])
	return k
}

const (
	cursorFormat    = 1
	cursorHeadBytes = 1 + 8 // the format and the stored score
)

// Cursor returns the opaque text that asks for the entries after k.
func (k Key) Cursor() string {
	b := binary.BigEndian.AppendUint64([]byte{cursorFormat}, uint64(k.StoredScore()))
	return base64.RawURLEncoding.EncodeToString(k.AppendTiebreak(b))
}

// ParseCursor is the inverse of [Key.Cursor]. It refuses a key whose [Key.Next] would overflow.
func ParseCursor(text string) (Key, error) {
	b, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil && len(b) > cursorHeadBytes && len(b) <= cursorHeadBytes+MaxTiebreakBytes && b[0] == cursorFormat {
		tiebreak := b[cursorHeadBytes:]
		k := KeyOf(int64(binary.BigEndian.Uint64(b[1:])), tiebreak)
		if bytes.Equal(tiebreak, k.StoredTiebreak()) && k.Tier.isValid() && inRange(k.Score) && k.Seq < math.MaxInt64 {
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
