// Package lockwait lets the caller of a transaction learn that it has to wait
// for a lock. The caller can then give up whatever other work needs meanwhile,
// such as its place among a limited number of writers.
package lockwait

import "context"

type key struct{}

// WithHook returns a context in which [Announce] calls hook.
func WithHook(ctx context.Context, hook func()) context.Context {
	return context.WithValue(ctx, key{}, hook)
}

// Announce is called before each wait for a lock, in the goroutine that waits.
func Announce(ctx context.Context) {
	if hook, ok := ctx.Value(key{}).(func()); ok {
		hook()
	}
}

type backgroundKey struct{}

// InBackground marks the transactions of a long job, which would otherwise take a lock
// again as soon as it is free. The repository lets other writers in between them.
func InBackground(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// IsBackground reports whether ctx comes from [InBackground].
func IsBackground(ctx context.Context) bool { return ctx.Value(backgroundKey{}) != nil }
