package main

import (
	"fmt"
	"math/rand/v2"
)

const (
	taskBoards = `{"task_boards":true}`
	// The contest has the tasks L1 to L5000, each of which begins with 60 scores.
	taskCount, scoresOfTask = 5000, 60
)

// readTaskTop reads the top 10 of random tasks, which are more than the cache has room for.
func readTaskTop(t turn) sample {
	t.contest.fillTasks()
	const path = "/leaderboard?limit=10&task=L"
	page := t.contest.get(fmt.Sprint(path, 1+rand.IntN(taskCount)))
	require(hasRanks(page.standing().Entries, 1, 10), "%s gave another page: %s", page.request, page.body)
	return t.drive("read", fmt.Sprintf("%s{1..%d}", path, taskCount))
}

// writeToTasks posts scores for random users on random tasks.
func writeToTasks(t turn) sample {
	t.contest.fillTasks()
	return t.drive("write", "/scores", fmt.Sprint("TASKS=", taskCount))
}

// fillTasks does nothing if an earlier turn has filled the last task.
func (c contest) fillTasks() {
	const tasksOfBatch = 10
	if c.get(fmt.Sprint("/leaderboard?limit=1&task=L", taskCount)).standing().Total > 0 {
		return
	}
	say("Filling %d task boards", taskCount)
	for first := 1; first <= taskCount; first += tasksOfBatch {
		scores := make([]string, tasksOfBatch*scoresOfTask)
		for i := range scores {
			scores[i] = fmt.Sprintf(`{"user_id":%q,"score":%d,"task":"L%d"}`,
				c.randomUser(), 1+rand.IntN(100), first+i/scoresOfTask)
		}
		c.postAll(scores)
	}
}
