package repository

import "context"

// The caller of a transaction can learn that it has to wait for a lock, or for a shared commit. It can
// then give up whatever other work needs meanwhile, such as its place among a limited number of writers.

type waitHookKey struct{}

// A Wait says what a transaction waits for.
type Wait int

// Only a wait for a lock can be long through one contest's fault.
const (
	ForLock Wait = iota
	ForSharedCommit
)

// WithWaitHook returns a context in which [AnnounceWait] calls hook.
func WithWaitHook(ctx context.Context, hook func(Wait)) context.Context {
	return context.WithValue(ctx, waitHookKey{}, hook)
}

// AnnounceWait is called before each such wait, in the goroutine that waits.
func AnnounceWait(ctx context.Context, w Wait) {
	if hook, ok := ctx.Value(waitHookKey{}).(func(Wait)); ok {
		hook(w)
	}
}

type backgroundKey struct{}

// InBackground marks the transactions of a long job, which would otherwise take a lock
// again as soon as it is free. The repository lets other writers in between them.
func InBackground(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// isBackground reports whether ctx comes from [InBackground].
func isBackground(ctx context.Context) bool { return ctx.Value(backgroundKey{}) != nil }
