package ranking

import (
	"slices"
	"time"
)

// Under keep_event_days, events are deleted in the order of their dates. That is the order in which
// scores are folded, so each user's trimmed scores are a prefix of their replay, for which their [Base] stands.
//
// An event that still decides something stays: every seal, and the events that give a user their status and seats.
// So does one of each user's scores, as a stub of the kind trimmed. Whatever finds users by the log still finds all.

const (
	maxKeepEventDays = 36_500
	// partitionsLag is how far the partitions of a contest trim behind the cut. Partition 0 checks a change
	// against the cut alone, and the others may take a step before they have followed that change.
	partitionsLag = time.Minute
)

// trimming is what a partition's [Upkeep] records of its trimming.
type trimming struct {
	// Before is the earliest that the cut can be from now on, whatever the settings.
	Before Instant `json:"before,omitzero"`
	// LastSeq is the highest seq that was trimmed. Beyond it, the log is whole.
	LastSeq int64 `json:"last_seq,omitzero"`
	// Deleted counts the events that are missing from the log.
	Deleted int64 `json:"deleted,omitzero"`
	// Dated is the seq up to which the events are in the index of dates.
	Dated int64 `json:"dated,omitzero"`
	// Copies are the contests that the log may be being copied to. Nothing is trimmed meanwhile.
	Copies []string `json:"copies,omitempty"`
}

// IsTrimmed reports whether the contest may have lost events, in this partition or another.
func (p *Partition) IsTrimmed() bool {
	return p.Upkeep.Trimming.Before != 0 || p.Upkeep.Partitioning.Trims
}

// MayHaveBases reports whether any user can have a [Base], which may so far have only their removals.
func (p *Partition) MayHaveBases() bool { return p.IsTrimmed() || p.Upkeep.Trimming.Dated != 0 }

// KeptEvents returns how many events the log has.
func (p *Partition) KeptEvents() int64 { return p.Events() - p.Upkeep.Trimming.Deleted }

// dueBefore returns the date before which the settings let events go. Trimming stops at a
// freeze, so that one base serves the frozen view and the live one.
func (p *Partition) dueBefore(now Instant) Instant {
	if p.KeepEventDays == 0 {
		return noScoreYet
	}
	due := now.Add(-time.Duration(p.KeepEventDays) * day)
	if p.FreezeAt != nil {
		return min(due, *p.FreezeAt)
	}
	return due
}

// TrimsBefore returns the date before which the partition deletes events.
func (p *Partition) TrimsBefore(now Instant) Instant {
	if p.Partitions.Several() {
		now = now.Add(-partitionsLag)
	}
	return p.dueBefore(now)
}

// cut returns the date before which events count as trimmed, whether or not they have been deleted yet.
func (p *Partition) cut(now Instant) Instant {
	if before := p.Upkeep.Trimming.Before; before != 0 {
		return max(before, p.dueBefore(now))
	}
	return p.dueBefore(now)
}

// LogTrimmed refuses what would need events that are gone.
func LogTrimmed(format string, args ...any) error { return Gone.Errorf("log_trimmed", format, args...) }

// CheckKept refuses a date before the cut. what begins the sentence of the error.
func (p *Partition) CheckKept(what string, at, now Instant) error {
	if cut := p.cut(now); at < cut {
		return LogTrimmed("%s is %s, and under keep_event_days the log begins at %s", what, at, cut)
	}
	return nil
}

// checkRebuildable refuses to build a period's boards again, if some of its scores may be gone.
func (p *Partition) checkRebuildable(period string, now Instant) error {
	if start, _, isPeriod := p.PeriodBounds(Board{Period: period}); isPeriod && p.IsTrimmed() {
		return p.CheckKept("the start of "+period, start, now)
	}
	return nil
}

// checkNeedsNoTrimmed refuses settings that would fold the trimmed scores in another way.
func (c settingsChange) checkNeedsNoTrimmed(now Instant) error {
	if !c.IsTrimmed() {
		return nil
	}
	for _, name := range c.Diff(*c.next) {
		if name == "freeze_at" && c.next.FreezeAt != nil {
			if err := c.CheckKept(name, *c.next.FreezeAt, now); err != nil {
				return err
			}
		}
		if builds := ruleOf(name).builds; builds != nil {
			boards := builds(c)
			if boards.Frozen = false; boards.Any() {
				return LogTrimmed("this change of %s would build boards from scores that keep_event_days has deleted; "+
					"create another contest", name)
			}
		}
	}
	return nil
}

// NoteTrimmed records that every event dated before a time may be gone, and that so many more are, up to a seq.
func (p *Partition) NoteTrimmed(before Instant, deleted int, lastSeq int64) {
	t := &p.Upkeep.Trimming
	if t.Before == 0 || t.Before < before {
		t.Before = before
	}
	if t.Before == 0 { // Zero stands for none, so the start of 1970 cannot be a cut.
		t.Before = 1
	}
	t.Deleted += int64(deleted)
	t.LastSeq = max(t.LastSeq, lastSeq)
}

// HoldForCopy keeps the partition from being trimmed while another contest is an unfinished copy of it.
func (p *Partition) HoldForCopy(contestID string) {
	if t := &p.Upkeep.Trimming; !slices.Contains(t.Copies, contestID) {
		t.Copies = append(slices.Clip(t.Copies), contestID)
	}
}

// MayOutdate reports whether an event about a user's status can make an earlier one needless.
func (p *Partition) MayOutdate(e *Event) bool {
	if e.Kind == KindSeat {
		return len(p.Upkeep.Oldest) > 0
	}
	return isTimeless(e.Kind) || e.At < p.oldestPeriodStart()
}

// isTimeless reports whether no period goes by an earlier value of what events of a kind set.
func isTimeless(kind EventKind) bool {
	return kind == KindName || kind == KindList || kind == KindUnlist || kind.disqualifies()
}

// oldestPeriodStart returns a time before which no stored period began. A period goes by its
// users' status at its end or its seal, so of the changes before that time only the last counts.
func (p *Partition) oldestPeriodStart() Instant {
	oldest := Instant(endOfLog)
	for _, kind := range p.Periods {
		start, _, hasDropped := p.PeriodBounds(Board{Period: p.oldestStored(kind)})
		if !hasDropped {
			return noScoreYet
		}
		oldest = min(oldest, start)
	}
	return oldest
}

// opposites has the kinds of event that take back another kind.
var opposites = map[EventKind]EventKind{
	KindUnhide: KindHide, KindRerank: KindUnrank, KindUnlist: KindList, KindRequalify: KindDisqualify,
}

// Outdated takes the first of a user's events about their status, in order, and returns those that no longer decide anything.
func (p *Partition) Outdated(log []Event) (seqs []int64) {
	type subject struct {
		kind   EventKind
		period string
	}
	isSettled := map[subject]bool{}
	for _, e := range slices.Backward(log) {
		s := subject{e.Kind, e.Period}
		if opposite, ok := opposites[e.Kind]; ok {
			s.kind = opposite
		}
		if isSettled[s] || e.Kind == KindSeat && !p.Keeps(Board{Period: e.Period}) {
			seqs = append(seqs, e.Seq)
		}
		isSettled[s] = isSettled[s] || p.MayOutdate(&e)
	}
	return seqs
}
