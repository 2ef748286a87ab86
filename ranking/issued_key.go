package ranking

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// A KeyDigest is the SHA-256 of a key.
type KeyDigest [sha256.Size]byte

// DigestOf hashes a key. An issued key is 130 random bits, so no slow hash is needed.
func DigestOf(key string) KeyDigest { return sha256.Sum256([]byte(key)) }

// An IssuedKey is what is stored of a key that an organiser has handed out. It is good for one contest.
type IssuedKey struct {
	ContestID string
	Digest    KeyDigest
	Role      string
	Label     string // for the log, and for telling keys apart
	IssuedAt  Instant
	ExpiresAt *Instant
}

// ID names the key in public. It gives away nothing of use, being a part of the digest.
func (k IssuedKey) ID() string { return hex.EncodeToString(k.Digest[:8]) }

// HasExpired reports whether the key is past its time.
func (k IssuedKey) HasExpired(now Instant) bool { return k.ExpiresAt != nil && now >= *k.ExpiresAt }

// Check refuses a key that could not be told from others, or could never be used.
func (k IssuedKey) Check() error {
	if strings.TrimSpace(k.Label) == "" {
		return InvalidField("label", "is required; say whom the key is for")
	}
	if k.HasExpired(k.IssuedAt) {
		return InvalidField("expires_at", "has passed")
	}
	return checkName("label", k.Label)
}

// Labelled gives events the label of the issued key that made them.
func Labelled(events []Event, keyLabel string) []Event {
	for i := range events {
		events[i].KeyLabel = keyLabel
	}
	return events
}
