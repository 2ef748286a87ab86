package memory

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A record is one user's tally, as a block of an arena:
//
//	profile (4)  length of the id (1)  length of the key (2)  key  user id  the rest of the tally
//
// The key is in its stored form, whose bytes sort higher for the better entry. The rest is
// four varints and the tie-break values. The profile is the ref of another block, or zero.
type record []byte

const (
	idLengthAt, keyLengthAt, keyAt = 4, 5, 7
	scoreBytes                     = 8
	// maxKeyBytes is the longest stored form of a key.
	maxKeyBytes = scoreBytes + ranking.MaxTiebreakBytes
)

func appendKey(b []byte, k ranking.Key) []byte {
	// With its sign flipped, a number's bytes sort as the number does.
	return k.AppendTiebreak(binary.BigEndian.AppendUint64(b, uint64(k.StoredScore()^math.MinInt64)))
}

// encodeRecord overwrites a buffer.
func encodeRecord(buffer []byte, userID string, t ranking.Tally, profile ref) record {
	b := binary.LittleEndian.AppendUint32(buffer[:0], uint32(profile))
	b = appendKey(append(b, byte(len(userID)), 0, 0), t.Key)
	binary.LittleEndian.PutUint16(b[keyLengthAt:], uint16(len(b)-keyAt))
	b = append(b, userID...)
	for _, n := range [...]int64{int64(t.LastAt - t.AchievedAt), t.Plain.Score, t.Plain.Penalty, t.Plain.Attempts} {
		b = binary.AppendVarint(b, n)
	}
	return append(b, t.Plain.Values...)
}

func (r record) profile() ref           { return ref(binary.LittleEndian.Uint32(r)) }
func (r record) setProfile(profile ref) { binary.LittleEndian.PutUint32(r, uint32(profile)) }
func (r record) storedKey() []byte      { return r[keyAt:r.idAt()] }
func (r record) idAt() int              { return keyAt + int(binary.LittleEndian.Uint16(r[keyLengthAt:])) }
func (r record) userID() []byte         { return r[r.idAt():][:r[idLengthAt]] }

func (r record) key() ranking.Key {
	stored := r.storedKey()
	return ranking.KeyOf(int64(binary.BigEndian.Uint64(stored))^math.MinInt64, stored[scoreBytes:])
}

func (r record) tally() ranking.Tally {
	t := ranking.Tally{Key: r.key()}
	rest := r[r.idAt()+int(r[idLengthAt]):]
	for _, field := range [...]*int64{(*int64)(&t.LastAt), &t.Plain.Score, &t.Plain.Penalty, &t.Plain.Attempts} {
		n, size := binary.Varint(rest)
		*field, rest = n, rest[size:]
	}
	t.LastAt += t.AchievedAt
	t.Plain.Values = ranking.Values(rest)
	return t
}

// A place is a position in a board's order. Keys are unique, but rows that were altered by
// hand need not be, so the user decides between equal keys. With no user it comes before them all.
type place struct{ storedKey, userID []byte }

func (r record) place() place { return place{r.storedKey(), r.userID()} }

// isAfter reports whether the record comes later on the board than a place.
func (r record) isAfter(p place) bool {
	if order := bytes.Compare(r.storedKey(), p.storedKey); order != 0 {
		return order < 0
	}
	return bytes.Compare(r.userID(), p.userID) > 0
}

// A StampedProfile is a profile, with a stamp by which its owner can tell whether it is still current.
type StampedProfile struct {
	ranking.Profile
	Stamp uint64
}

// A profile's block is:
//
//	stamp (8)  length of the nickname (2)  nickname  URL of the photo
const nicknameLengthAt, nicknameAt = 8, 10

// encodeProfile overwrites a buffer.
func encodeProfile(buffer []byte, p StampedProfile) []byte {
	b := binary.LittleEndian.AppendUint64(buffer[:0], p.Stamp)
	b = binary.LittleEndian.AppendUint16(b, uint16(len(p.Nickname)))
	return append(append(b, p.Nickname...), p.AvatarURL...)
}

func decodeProfile(b []byte) StampedProfile {
	text, split := string(b[nicknameAt:]), binary.LittleEndian.Uint16(b[nicknameLengthAt:])
	return StampedProfile{
		Profile: ranking.Profile{Nickname: text[:split], AvatarURL: text[split:]},
		Stamp:   binary.LittleEndian.Uint64(b),
	}
}
