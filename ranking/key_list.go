package ranking

import (
	"slices"
	"sort"
)

// A KeyList holds keys compactly, for a cache of millions. Plain ones take 32 bytes each, in which
// the garbage collector has no pointer to follow. The zero KeyList is empty.
type KeyList struct {
	numbers []keyNumbers
	rules   []keyRules // nil while every key is plain
}

type keyNumbers struct {
	score, penalty int64
	achievedAt     Instant
	seq            int64
}

type keyRules struct {
	tier      Tier
	tiebreaks string
}

// NewKeyList returns an empty list with room for some keys.
func NewKeyList(capacity int) KeyList { return KeyList{numbers: make([]keyNumbers, 0, capacity)} }

// Len counts the keys.
func (l KeyList) Len() int { return len(l.numbers) }

// At returns one key.
func (l KeyList) At(i int) Key {
	n := &l.numbers[i]
	k := Key{Score: n.score, Penalty: n.penalty, AchievedAt: n.achievedAt, Seq: n.seq}
	if l.rules != nil {
		k.Tier, k.Tiebreaks = l.rules[i].tier, l.rules[i].tiebreaks
	}
	return k
}

// Search returns how many keys of a sorted list come before k, and whether the next one is k.
func (l KeyList) Search(k Key) (before int, found bool) {
	return sort.Find(l.Len(), func(i int) int { return k.Compare(l.At(i)) })
}

// Add appends a key.
func (l *KeyList) Add(k Key) {
	if l.rules != nil || !k.IsPlain() {
		l.rules = append(l.paddedRules(), keyRules{k.Tier, k.Tiebreaks})
	}
	l.numbers = append(l.numbers, keyNumbers{k.Score, k.Penalty, k.AchievedAt, k.Seq})
}

// AddFrom appends the keys of another list from one index up to another.
func (l *KeyList) AddFrom(other KeyList, from, to int) {
	if other.rules != nil {
		l.rules = append(l.paddedRules(), other.rules[from:to]...)
	}
	l.numbers = append(l.numbers, other.numbers[from:to]...)
	if l.rules != nil {
		l.rules = l.paddedRules()
	}
}

// paddedRules returns the rules, with a zero for each key that was added as plain.
func (l *KeyList) paddedRules() []keyRules {
	return slices.Grow(l.rules, cap(l.numbers)-len(l.rules))[:len(l.numbers)]
}

// Size estimates the bytes of memory that the keys hold.
func (l KeyList) Size() int {
	const numbersBytes, rulesBytes = 32, 24
	size := numbersBytes*cap(l.numbers) + rulesBytes*cap(l.rules)
	for i := range l.rules {
		size += stringBytes(l.rules[i].tiebreaks)
	}
	return size
}
