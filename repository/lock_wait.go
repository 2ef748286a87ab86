package repository

import "context"

// The caller of a transaction can learn that it has to wait for a lock. It can then give up
// whatever other work needs meanwhile, such as its place among a limited number of writers.

type lockHookKey struct{}

// WithLockHook returns a context in which [AnnounceLockWait] calls hook.
func WithLockHook(ctx context.Context, hook func()) context.Context {
	return context.WithValue(ctx, lockHookKey{}, hook)
}

// AnnounceLockWait is called before each wait for a lock, in the goroutine that waits.
func AnnounceLockWait(ctx context.Context) {
	if hook, ok := ctx.Value(lockHookKey{}).(func()); ok {
		hook()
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
