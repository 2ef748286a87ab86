package kafka

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// topicIDPrefix begins the metadata of a committed offset, which names the topic's id. Brokers keep
// offsets by the topic's name. So without the id, an offset of a deleted topic could be taken for one of a
// new topic of that name.
const topicIDPrefix = "topic-id:"

// A member is a consumer's place in its group. It reads one topic, and is replaced if that is made again.
type member struct {
	Config
	client  *kgo.Client
	admin   *kadm.Client
	topicID kadm.TopicID
	log     *slog.Logger
	leaving sync.Once

	mu         sync.Mutex // guards the map, whose values belong to the goroutine that polls
	partitions map[int32]*progress
}

// owned returns the partitions that the group has given this member. None is taken
// away between a poll and the next call of AllowRebalance.
func (m *member) owned() map[int32]*progress {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.partitions)
}

// An assignment holds the offsets at which to begin, by topic and partition.
type assignment = map[string]map[int32]kgo.Offset

// takeOver decides where to begin in the partitions that are newly assigned.
func (m *member) takeOver(ctx context.Context, offsets assignment) (assignment, error) {
	if len(offsets[m.Topic]) == 0 {
		return offsets, nil
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	commits, commitsErr := m.admin.FetchOffsets(ctx, m.Group)
	starts, startsErr := m.admin.ListStartOffsets(ctx, m.Topic)
	ends, endsErr := m.admin.ListEndOffsets(ctx, m.Topic)
	if err := cmp.Or(commitsErr, startsErr, endsErr); err != nil {
		return nil, err
	}
	taken := map[int32]*progress{}
	lost := &lostError{topic: m.Topic, group: m.Group}
	for _, partition := range slices.Sorted(maps.Keys(offsets[m.Topic])) {
		start, hasStart := starts.Lookup(m.Topic, partition)
		end, hasEnd := ends.Lookup(m.Topic, partition)
		if err := cmp.Or(start.Err, end.Err); err != nil || !hasStart || !hasEnd {
			err = cmp.Or[error](err, kerr.UnknownTopicOrPartition)
			return nil, fmt.Errorf("list the offsets of partition %d: %w", partition, err)
		}
		committed := offsets[m.Topic][partition].EpochOffset()
		commit, _ := commits.Lookup(m.Topic, partition)
		from := kgo.EpochOffset{Epoch: -1, Offset: start.Offset}
		switch {
		case committed.Offset < 0: // The group is new here. It commits its start, so that a later loss will show.
		case m.isOfAnotherTopic(commit.Metadata), committed.Offset > end.Offset:
			m.log.Warn("the group's offset is not of this log, which is read from its start", "partition", partition)
		case committed.Offset < start.Offset:
			lost.add(partition, committed.Offset, start.Offset)
		default:
			from = committed
		}
		taken[partition] = newProgress(from)
		offsets[m.Topic][partition] = kgo.NewOffset().At(from.Offset).WithEpoch(from.Epoch)
	}
	if lost.records > 0 {
		if !m.SkipLost {
			return nil, lost
		}
		m.log.Warn("going on past records that were deleted unread", "records", lost.records, "where", lost.where)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.Copy(m.partitions, taken)
	return offsets, nil
}

func (m *member) isOfAnotherTopic(metadata string) bool {
	id, hasID := strings.CutPrefix(metadata, topicIDPrefix)
	return hasID && id != m.topicID.String()
}

// A lostError tells of records that were deleted before the group had read them.
type lostError struct {
	topic, group string
	records      int64
	where        []string
}

func (e *lostError) add(partition int32, from, to int64) {
	e.records += to - from
	e.where = append(e.where, fmt.Sprintf("offsets %d to %d of partition %d", from, to-1, partition))
}

func (e *lostError) Error() string {
	return fmt.Sprintf("%d records of %s were deleted before the group %s had read them (%s); "+
		"send those scores again if you can, give the topic a longer retention, "+
		"and start once with --skip-lost to go on",
		e.records, e.topic, e.group, strings.Join(e.where, ", "))
}

func (m *member) giveUp(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, partition := range partitions[m.Topic] {
		delete(m.partitions, partition)
	}
}

// commit stores, for each partition, the offset before which every record is done with.
func (m *member) commit(ctx context.Context) (err error) {
	partitions := m.owned()
	offsets := map[int32]kgo.EpochOffset{}
	for partition, p := range partitions {
		if done := p.done(); done.Offset != p.committed {
			offsets[partition] = done
		}
	}
	if len(offsets) == 0 {
		return nil
	}
	onReply := func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, reply *kmsg.OffsetCommitResponse, callErr error) {
		if err = callErr; err != nil {
			return
		}
		for _, topic := range reply.Topics {
			for _, partition := range topic.Partitions {
				err = cmp.Or(err, kerr.ErrorForCode(partition.ErrorCode))
			}
		}
	}
	ctx = kgo.PreCommitFnContext(ctx, m.stampTopicID)
	m.client.CommitOffsetsSync(ctx, map[string]map[int32]kgo.EpochOffset{m.Topic: offsets}, onReply)
	if err != nil {
		return err
	}
	for partition, done := range offsets {
		partitions[partition].committed = done.Offset
	}
	return nil
}

func (m *member) stampTopicID(request *kmsg.OffsetCommitRequest) error {
	if m.topicID == (kadm.TopicID{}) { // Brokers before Kafka 2.8 have none.
		return nil
	}
	for _, topic := range request.Topics {
		for i := range topic.Partitions {
			topic.Partitions[i].Metadata = new(topicIDPrefix + m.topicID.String())
		}
	}
	return nil
}

// leave leaves the group and closes the clients. It may be called more than once.
func (m *member) leave() {
	m.leaving.Do(func() {
		defer m.admin.Close()
		m.client.AllowRebalance()
		ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
		defer cancel()
		if m.client.LeaveGroupContext(ctx) == nil {
			m.client.Close()
		} else {
			go m.client.Close() // It would wait for the brokers again.
		}
	})
}
