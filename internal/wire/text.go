package wire

import "github.com/go-json-experiment/json/jsontext"

// AppendString appends a text as a JSON string.
func AppendString(b []byte, s string) []byte {
	b, _ = jsontext.AppendQuote(b, s) // fails only on bad UTF-8, which it replaces
	return b
}
