package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A taskOrder finds the order in which a list of scores gives its tasks. There is one if the
// list goes task by task, or user by user with the tasks in turn. A log of submissions has none.
type taskOrder struct {
	tasks []string // as they first came

	lastUser  string
	lastPlace int // in tasks

	notByTask, notByUser bool
}

func (o *taskOrder) add(userID, task string) {
	if task == "" || len(o.tasks) > ranking.MaxOrderedTasks {
		return
	}
	place := slices.Index(o.tasks, task)
	if place < 0 {
		place = len(o.tasks)
		o.tasks = append(o.tasks, task)
		// Only a user who has both tasks shows which of them comes first.
		o.notByUser = o.notByUser || place > 0 && userID != o.lastUser
	}
	if place < o.lastPlace {
		o.notByTask = true
		o.notByUser = o.notByUser || userID == o.lastUser
	}
	o.lastUser, o.lastPlace = userID, place
}

// order returns the tasks in order, or nil if the scores show no order.
func (o *taskOrder) order() []string {
	if o.notByTask && o.notByUser {
		return nil
	}
	return o.tasks
}

var digitRun = regexp.MustCompile(`\d+`)

// orderOfRows returns the order of the tasks in a task column. Under last_first that order decides ranks,
// which should not change when the rows are sorted. So tasks that all have numbers then go by those.
func (im *Import) orderOfRows() []string {
	isLastFirst := func(t ranking.Tiebreak) bool { return t.By == ranking.ByLastFirst }
	lacksNumber := func(task string) bool { return !digitRun.MatchString(task) }
	if !slices.ContainsFunc(im.contest.Tiebreaks, isLastFirst) || slices.ContainsFunc(im.tasks.tasks, lacksNumber) {
		return im.tasks.order()
	}
	padded := func(task string) string {
		return digitRun.ReplaceAllStringFunc(task, func(number string) string { return fmt.Sprintf("%020s", number) })
	}
	return slices.SortedFunc(slices.Values(im.tasks.tasks), func(a, b string) int {
		return cmp.Or(cmp.Compare(padded(a), padded(b)), cmp.Compare(a, b))
	})
}

// orderTasks sets TaskOrder. Tasks that the contest's order already has keep their place in it.
func (im *Import) orderTasks() {
	own := im.file.TaskColumns()
	if own == nil {
		own = im.orderOfRows()
	}
	isUnusable := func(task string) bool { return ranking.CheckID("task", task) != nil }
	own = slices.DeleteFunc(slices.Clone(own), isUnusable)
	order := slices.Clone(im.contest.TaskOrder)
	earlier := &im.history.tasks
	isAbsent := func(task string) bool { return !slices.Contains(own, task) }
	if len(order) == 0 && slices.ContainsFunc(earlier.tasks, isAbsent) {
		// An order of this file's tasks alone would put them before those of the earlier files.
		order = slices.Clone(earlier.order())
		if order == nil {
			return
		}
	}
	for i, task := range own {
		if slices.Contains(order, task) {
			continue
		}
		place := slices.IndexFunc(order, func(known string) bool { return slices.Contains(own[i:], known) })
		if place < 0 {
			place = len(order)
		}
		order = slices.Insert(order, place, task)
	}
	if len(own) > 0 && len(order) <= ranking.MaxOrderedTasks && !slices.Equal(order, im.contest.TaskOrder) {
		im.TaskOrder = order
	}
}
