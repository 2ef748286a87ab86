// Package ranking holds the rules of a leaderboard and does no I/O.
//
// A contest has one [Partition], or several, and each is a log of events. A [Board] ranks the
// events that pass its filter. One user's events fold into a [Record], which has an [Entry] on
// each board, and the entry's [Key] orders it alike in Go, in SQL and in Redis. A [Ledger] takes
// one transaction's requests and works out which events to append and which records they change.
package ranking
