package ranking

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"

	json "github.com/go-json-experiment/json/v1"
)

// Each [Partition] is stored, locked and cached by itself, and has the events of some of its
// contest's users. Partition 0 has the contest's id, and partition 3 of the contest c has the id
// c/3, which no client can name. A contest without the setting partitions has only partition 0.

const (
	maxPartitions = 256
	// maxPartitionedID leaves room for "/255" in an id of 64 bytes.
	maxPartitionedID = 60
	// seqsOfPartition is how far apart the partitions begin to number their events. No two
	// entries of a board then share a key, and every seq has at most 15 digits.
	seqsOfPartition = 1_000_000_000_000
)

// Partitions is how many logs a contest's users are spread over. A count of one is kept as zero,
// so that the stored JSON leaves it out.
type Partitions int

// UnmarshalJSON reads a count.
func (n *Partitions) UnmarshalJSON(text []byte) error {
	var count int
	if err := json.Unmarshal(text, &count); err != nil || count < 1 || count > maxPartitions {
		return badSetting("partitions")
	}
	if *n = Partitions(count); count == 1 {
		*n = 0
	}
	return nil
}

// Count returns how many there are.
func (n Partitions) Count() int { return max(1, int(n)) }

// Several reports whether there is more than one.
func (n Partitions) Several() bool { return n > 1 }

// OfUser returns the partition that has a user's events. Stored data depends on this rule.
func (n Partitions) OfUser(userID string) int {
	if !n.Several() {
		return 0
	}
	sum := sha256.Sum256([]byte(userID))
	return int(binary.BigEndian.Uint64(sum[:]) % uint64(n))
}

// OfSeq returns the one partition that could have an event.
func (n Partitions) OfSeq(seq int64) int { return int(min(seq/seqsOfPartition, int64(n.Count()-1))) }

// Split returns the users of each partition.
func (n Partitions) Split(userIDs []string) [][]string {
	lists := make([][]string, n.Count())
	for _, id := range userIDs {
		number := n.OfUser(id)
		lists[number] = append(lists[number], id)
	}
	return lists
}

// PartitionID returns the id under which a partition of a contest is stored.
func PartitionID(contestID string, partition int) string {
	if partition == 0 {
		return contestID
	}
	return contestID + "/" + strconv.Itoa(partition)
}

// ContestOf returns the id of the contest that a partition belongs to.
func ContestOf(partitionID string) string {
	contestID, _, _ := strings.Cut(partitionID, "/")
	return contestID
}

// PartitionIDs returns the ids of all the partitions of p's contest.
func (p *Partition) PartitionIDs() []string {
	ids := make([]string, p.Partitions.Count())
	for number := range ids {
		ids[number] = PartitionID(ContestOf(p.ID), number)
	}
	return ids
}

// Number returns which of its contest's partitions p is.
func (p *Partition) Number() int {
	_, number, isLater := strings.Cut(p.ID, "/")
	if !isLater {
		return 0
	}
	partition, _ := strconv.Atoi(number)
	return partition
}

// BaseSeq is the seq before the partition's first event.
func (p *Partition) BaseSeq() int64 { return int64(p.Number()) * seqsOfPartition }

// Events returns the length of the partition's log.
func (p *Partition) Events() int64 { return p.Seq - p.BaseSeq() }

// IsUnused reports whether the log is empty, and no other partition can have a score or a listed entrant either.
func (p *Partition) IsUnused() bool {
	return p.Events() == 0 && !p.Upkeep.Partitioning.Opened && !p.Upkeep.Partitioning.Listed
}

// ErrChanging answers a request that finds a contest's partitions at odds with each other.
var ErrChanging = Unavailable.Errorf("contest_changing",
	"a change to this contest has yet to reach all its partitions; try again shortly")

// NotWithPartitions refuses what a contest of several partitions does not offer.
func NotWithPartitions(field string) error {
	return InvalidField(field, "is not offered in a contest with partitions")
}

// Joined merges the partitions from which a board was read into one that stands for their contest.
// The board is final in it only if it is final in all of them. The result must not be stored.
func Joined(partitions []*Partition, b Board) *Partition {
	joined := *partitions[0]
	joined.ID = ContestOf(joined.ID)
	joined.Version = Version{}
	var revised int64
	for _, p := range partitions {
		joined.Version.Counter += p.Version.Counter
		joined.Version.Nonce += p.Version.Nonce
		joined.Upkeep.Names = joined.Upkeep.Names || p.Upkeep.Names
		revised += p.Upkeep.Seals.Revisions.of(b.Period)
		if !p.IsFinal(b) {
			joined.Upkeep.Seals = p.Upkeep.Seals
		}
	}
	joined.Upkeep.Seals.Revisions = revisions{OfAll: revised}
	return &joined
}
