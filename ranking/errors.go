package ranking

import (
	"errors"
	"fmt"
)

// An ErrorKind says what a caller can do about an error.
type ErrorKind int

// After Unavailable a write may or may not have counted. Every other kind
// means that nothing changed.
const (
	Invalid ErrorKind = iota + 1
	Unauthorized
	NotFound
	Conflict
	Gone
	TooLarge
	Busy
	Unavailable
	Forbidden
)

// An Error is a failure that can be explained to a client.
type Error struct {
	Kind   ErrorKind
	Code   string // stable, for programs
	Detail string // names the field and the fix, for people
	Cause  error  // for the log only
	// Subject is the id of the contest in an error from [NoContest], and what
	// was withheld in one from [NeedsReadKey]. The fix for these two depends on
	// how the client is connected, so the layer that knows adds it to Detail.
	Subject string
}

// Errorf returns an Error of this kind.
func (k ErrorKind) Errorf(code, format string, args ...any) *Error {
	return &Error{Kind: k, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// InvalidField reports a value that breaks the rule for its field. The format
// continues a sentence that begins with the field's name.
func InvalidField(field, format string, args ...any) *Error {
	return Invalid.Errorf("invalid_field", "%s %s", field, fmt.Sprintf(format, args...))
}

// Because records the underlying failure.
func (e *Error) Because(cause error) *Error {
	e.Cause = cause
	return e
}

func (e *Error) Error() string {
	if e.Cause != nil {
		return e.Detail + ": " + e.Cause.Error()
	}
	return e.Detail
}

func (e *Error) Unwrap() error { return e.Cause }

// KindOf returns the kind of the Error inside err, or zero if there is none.
func KindOf(err error) ErrorKind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return 0
}

// An ItemError says which item of a batch was refused, counting from zero.
type ItemError struct {
	Index int
	Err   error
}

func (e *ItemError) Error() string { return e.Err.Error() }
func (e *ItemError) Unwrap() error { return e.Err }

const noContest = "contest_not_found"

// IsNoContest reports whether err comes from [NoContest].
func IsNoContest(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == noContest
}

// NoContest reports a contest that does not exist.
func NoContest(id string) *Error {
	id = ContestOf(id)
	e := NotFound.Errorf(noContest, "there is no contest %q", id)
	e.Subject = id
	return e
}

// NeedsReadKey reports something that the public may not read.
func NeedsReadKey(what string) *Error {
	e := Unauthorized.Errorf("unauthorized", "%s needs a key", what)
	e.Subject = what
	return e
}
