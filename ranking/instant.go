package ranking

import (
	"strconv"
	"strings"
	"time"
)

// An Instant is a time in microseconds since the Unix epoch, the precision
// that is stored and compared.
type Instant int64

// InstantOf cuts t to whole microseconds.
func InstantOf(t time.Time) Instant { return Instant(t.UnixMicro()) }

const aTime = "an RFC 3339 time such as 2026-08-17T09:30:00Z"

// ParseInstant reads an RFC 3339 time.
func ParseInstant(field, text string) (Instant, error) {
	t, err := time.Parse(time.RFC3339, text)
	// An offset can carry a time out of the years that RFC 3339 can write.
	if year := t.UTC().Year(); err != nil || year < 1 || year > 9999 {
		return 0, InvalidField(field, "must be %s", aTime)
	}
	return InstantOf(t), nil
}

// Time returns i in UTC.
func (i Instant) Time() time.Time { return time.UnixMicro(int64(i)).UTC() }

// Add returns i plus d.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d.Microseconds()) }

// Append writes i in RFC 3339.
func (i Instant) Append(b []byte) []byte { return i.Time().AppendFormat(b, time.RFC3339Nano) }

func (i Instant) String() string { return string(i.Append(nil)) }

// MarshalJSON writes i as an RFC 3339 string.
func (i Instant) MarshalJSON() ([]byte, error) { return strconv.AppendQuote(nil, i.String()), nil }

// UnmarshalJSON reads an RFC 3339 string.
func (i *Instant) UnmarshalJSON(text []byte) (err error) {
	*i, err = ParseInstant("time", strings.Trim(string(text), `"`))
	return err
}
