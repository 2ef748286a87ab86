// The rules of an award ceremony, which goes from a frozen board to the live one a cell
// at a time. It knows nothing of the page.

// A Ceremony always opens the first closed cell of the lowest team that has any.
export class Ceremony {
  #contest;
  #live;
  #teams;
  // The task and the user of the cell that was opened last, if any was.
  last;
  opened = 0;
  total = 0;
  // It is false if the live board has pending cells too.
  isJudged;

  // It takes every entry of both boards, with their cells.
  constructor(contest, frozen, live) {
    this.#contest = contest;
    this.#live = live;
    this.isJudged = !live.some(({ tasks = {} }) => Object.values(tasks).some((cell) => cell.pending));
    const ordered = new Set([...(contest.tasks ?? []).map(({ id }) => id), ...(contest.task_order ?? [])]);
    const order = new Map([...ordered].map((id, i) => [id, i]));
    const placeOf = (task) => order.get(task) ?? order.size;
    const before = new Map(frozen.map((entry, place) => [entry.user_id, { ...entry, place }]));
    this.#teams = live.map((final, livePlace) => {
      // One whose scores all came after the freeze starts below the others.
      const start = before.get(final.user_id) ?? { ...final, score: 0, penalty: 0, tasks: {}, place: frozen.length + livePlace, isAbsent: true };
      const [cells, finalCells] = [start, final].map(({ tasks }) => new Map(Object.entries(tasks ?? {})));
      const closed = [...new Set([...cells.keys(), ...finalCells.keys()])]
        .filter((task) => cells.get(task)?.pending || (cells.get(task)?.attempts ?? 0) !== (finalCells.get(task)?.attempts ?? 0))
        .sort((a, b) => placeOf(a) - placeOf(b) || (a < b ? -1 : 1));
      for (const task of closed) {
        const cell = cells.get(task) ?? noCell;
        cells.set(task, { ...cell, pending: cell.pending || finalCells.get(task).attempts - cell.attempts });
      }
      this.total += closed.length;
      return { ...start, achieved: Date.parse(start.achieved_at), cells, final, finalCells, closed };
    });
    this.#sort();
  }

  // next is the team whose cell is opened next, or undefined at the end.
  get next() {
    return this.#teams.findLast((team) => team.closed.length > 0);
  }

  openNext() {
    const team = this.next;
    const task = team.closed.shift();
    const cell = team.finalCells.get(task) ?? noCell;
    if (this.#setCell(team, task, cell)) team.achieved = Math.max(team.achieved, this.#timeOf(team, cell));
    if (team.closed.length === 0) team.achieved = Date.parse(team.final.achieved_at);
    team.isAbsent = false;
    // A solve of a task that decays shows its final value to all who have solved it.
    const { values, decay } = this.#contest.tasks?.find(({ id }) => id === task) ?? {};
    for (const other of (values || decay) && cell.score > 0 ? this.#teams : []) {
      if (other.cells.get(task)?.score > 0) this.#setCell(other, task, { ...other.cells.get(task), score: cell.score });
    }
    this.last = { task, user: team.user_id };
    this.opened++;
    this.#sort();
  }

  // entries returns the board as it now stands. At the end that is the live board itself.
  entries() {
    const { next } = this;
    if (!next) return this.#live;
    let rank;
    return this.#teams.map((team, i) => {
      if (i === 0 || !this.#ties(this.#teams[i - 1], team)) rank = i + 1;
      const { user_id, nickname, avatar_url, score, penalty, isAbsent } = team;
      const cells = [...team.cells].map(([task, cell]) => [task, team === next && task === next.closed[0] ? { ...cell, isNext: true } : cell]);
      return { rank, user_id, nickname, avatar_url, score, penalty, isAbsent, tasks: Object.fromEntries(cells) };
    });
  }

  // #setCell reports whether the team's total has changed.
  #setCell(team, task, cell) {
    const old = team.cells.get(task);
    team.score = Number((team.score + cell.score - old.score).toFixed(this.#contest.decimals));
    team.penalty += cell.penalty - old.penalty;
    team.cells.set(task, cell);
    return cell.score !== old.score || cell.penalty !== old.penalty;
  }

  // Only under icpc does a cell tell when it was solved.
  #timeOf(team, { penalty, attempts }) {
    const { operator, starts_at: start, penalty_minutes: each } = this.#contest;
    return operator === "icpc" ? Date.parse(start) + 60_000 * (penalty - (attempts - 1) * each) : Date.parse(team.final.achieved_at);
  }

  #sort() {
    const sign = this.#contest.order === "asc" ? 1 : -1;
    this.#teams.sort((a, b) =>
      Boolean(a.isAbsent) - Boolean(b.isAbsent) || sign * (a.score - b.score) || a.penalty - b.penalty || a.achieved - b.achieved || a.place - b.place);
  }

  #ties(a, b) {
    const { ties } = this.#contest;
    return ties !== "earliest" && a.score === b.score && a.penalty === b.penalty && (ties === "shared" || a.achieved === b.achieved);
  }
}

const noCell = { score: 0, penalty: 0, attempts: 0 };
