package repository

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A round trip to MySQL costs more than a small statement does. So inside a
// transaction, a statement whose result nobody reads is deferred, and sent in one
// packet with the next statement that is awaited, or with the COMMIT.
//
// The server runs them in order and stops at the first that fails. That error goes
// to whoever sent the packet, and so still ends the transaction.

// maxDeferredBytes bounds the deferred statements, with their values. Anything larger has no
// need to share its round trip.
const maxDeferredBytes = 1 << 20

type deferKey struct{}

// mayDefer marks a statement whose result is not read, unless ctx is from [neverDefer].
func mayDefer(ctx context.Context) context.Context {
	if ctx.Value(deferKey{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, deferKey{}, true)
}

// neverDefer is for a transaction that relies on when each statement locks or fails.
func neverDefer(ctx context.Context) context.Context {
	return context.WithValue(ctx, deferKey{}, false)
}

// A pipeline is a connection that defers statements. It is also its own transaction.
type pipeline struct {
	mysqlConn
	txCtx    context.Context // of the open transaction, or nil
	failed   error           // of a packet with deferred statements, after which it must not commit
	deferred []string
	args     []driver.NamedValue // of those statements, in order
	bytes    int                 // that they take, roughly
}

// BeginTx sends nothing yet. Options are left to the driver, which sends them at once.
func (p *pipeline) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if options != (driver.TxOptions{}) {
		return p.mysqlConn.BeginTx(ctx, options)
	}
	p.txCtx = ctx
	p.deferred = []string{"START TRANSACTION"}
	return p, nil
}

func (p *pipeline) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if p.txCtx != nil && ctx.Value(deferKey{}) == true {
		if size := statementSize(query, args); p.bytes+size <= maxDeferredBytes {
			p.deferred = append(p.deferred, query)
			p.args = append(p.args, args...)
			p.bytes += size
			return driver.ResultNoRows, nil
		}
	}
	// The result is that of the last statement.
	return sendWithDeferred(ctx, p, query, args, p.mysqlConn.ExecContext)
}

func (p *pipeline) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	// The driver skips to the first result with rows, which may be that of a guard.
	isGuarded := slices.ContainsFunc(p.deferred, func(s string) bool { return strings.HasPrefix(s, guardStatement) })
	return sendWithDeferred(ctx, p, query, args,
		func(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
			rows, err := p.mysqlConn.QueryContext(ctx, query, args)
			if err == nil && isGuarded {
				if err := skipGuard(rows.(driver.RowsNextResultSet)); err != nil {
					_ = rows.Close()
					return nil, err
				}
			}
			return rows, err
		})
}

// skipGuard moves past the one row of a guard. It has to read that row: if NextResultSet is left
// to meet an error in its place, the driver's Close then waits for packets that never come.
func skipGuard(rows driver.RowsNextResultSet) error {
	if err := rows.Next(make([]driver.Value, 1)); err != nil {
		return err
	}
	return rows.NextResultSet()
}

func statementSize(query string, args []driver.NamedValue) int {
	const numberBytes = 20
	size := len(query) + numberBytes*len(args)
	for _, arg := range args {
		switch value := arg.Value.(type) {
		case string:
			size += len(value)
		case []byte:
			size += len(value)
		}
	}
	return size
}

// PrepareContext is what database/sql turns to if a packet would be too large.
func (p *pipeline) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	if len(p.deferred) > 0 {
		_, err := p.mysqlConn.ExecContext(ctx, strings.Join(p.deferred, "; "), p.args)
		p.sent(err)
		if err != nil {
			return nil, err
		}
	}
	return p.mysqlConn.PrepareContext(ctx, query)
}

func sendWithDeferred[R any](
	ctx context.Context, p *pipeline, query string, args []driver.NamedValue,
	send func(context.Context, string, []driver.NamedValue) (R, error),
) (R, error) {
	if len(p.deferred) > 0 {
		query = strings.Join(append(p.deferred, query), "; ")
		args = slices.Concat(p.args, args)
	}
	result, err := send(ctx, query, args)
	if !errors.Is(err, driver.ErrSkip) { // ErrSkip says that nothing was sent.
		p.sent(err)
	}
	return result, err
}

func (p *pipeline) sent(err error) {
	if len(p.deferred) > 0 && err != nil {
		p.failed = err
	}
	p.deferred, p.args, p.bytes = nil, nil, 0
}

// errCommitHangs tells the operator of likely causes, which MySQL reports to no client.
var errCommitHangs = errors.New("MySQL holds back commits while the disk of its binary log is full " +
	"or a semisynchronous replica is away, as its own log would tell")

// Commit rolls back after an error, because a deferred statement that fails leaves the transaction open.
func (p *pipeline) Commit() error {
	err := p.failed
	if err == nil {
		_, err = sendWithDeferred(p.txCtx, p, "COMMIT", nil, p.mysqlConn.ExecContext)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%w: %w", errCommitHangs, err)
	}
	if err != nil {
		_ = p.Rollback()
	}
	p.txCtx = nil
	return err
}

func (p *pipeline) Rollback() error {
	*p = pipeline{mysqlConn: p.mysqlConn}
	_, err := p.mysqlConn.ExecContext(context.Background(), "ROLLBACK", nil)
	if err != nil {
		_ = p.Close() // The pool must not hand out a connection that is inside a transaction.
	}
	return err
}
