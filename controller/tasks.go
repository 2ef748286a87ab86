package controller

import (
	"net/http"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

type taskReply struct {
	ID       string           `json:"id"`
	Label    string           `json:"label,omitzero"`
	Title    string           `json:"title,omitzero"`
	Color    string           `json:"color,omitzero"`
	Solved   int64            `json:"solved"`
	Attempts int64            `json:"attempts"`
	First    string           `json:"first,omitzero"`
	Value    *ranking.Decimal `json:"value,omitzero"`
}

type tasksReply struct {
	Tasks []taskReply `json:"tasks"`
}

func (a *api) getTasks(c *exchange) error {
	q := a.boardQuery(c, c.contestID(), nil)
	if c.invalid != nil {
		return c.invalid
	}
	tasks, err := a.service.Reader.Tasks(c.ctx, q)
	if err != nil {
		return err
	}
	var list tasksReply
	for _, task := range tasks.Declared {
		total := tasks.Totals[task.ID]
		r := taskReply{task.ID, task.Label, task.Title, task.Color, total.Solved, total.Attempts, total.First, nil}
		if task.Decays() {
			r.Value = new(tasks.Contest.Points(total.Value))
		}
		list.Tasks = append(list.Tasks, r)
	}
	return reply(c, http.StatusOK, list)
}
