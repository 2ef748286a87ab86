package controller

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/leaderboard-dev/leaderboard/internal/wire"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	maxBodyBytes  = 1 << 20
	maxBatchItems = 1000
)

// receiveBody reads a request's body, within the limits of size and memory.
func receiveBody(c *exchange) ([]byte, error) {
	return receiveUpTo(c, maxBodyBytes, "send smaller batches")
}

func receiveUpTo(c *exchange, maxBytes int64, advice string) ([]byte, error) {
	body, err := io.ReadAll(&claimingReader{c: c, body: http.MaxBytesReader(c.Writer, c.Request.Body, maxBytes)})
	if err == nil || errors.Is(err, errNoRoomForRequest) {
		return body, err
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, ranking.TooLarge.Errorf("body_too_large", "the body is over %d MiB; %s", maxBytes>>20, advice)
	}
	return nil, ranking.Invalid.Errorf("malformed_json", "the body did not arrive whole")
}

// readBody decodes a request's body with [decodeBody].
func readBody[T any](c *exchange) (value T, err error) {
	body, err := receiveBody(c)
	if err != nil {
		return value, err
	}
	return decodeBody[T](body)
}

// decodeBody decodes a JSON object strictly: unknown or repeated fields, bad
// UTF-8 and trailing data are all refused.
func decodeBody[T any](body []byte) (T, error) {
	var value T
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return value, ranking.Invalid.Errorf("malformed_json",
			`the body must be a JSON object; a list goes in a field, as in {"scores": [...]}`)
	}
	if err := checkLengths(body); err != nil {
		return value, err
	}
	return value, explainJSON(json.Unmarshal(body, &value, json.RejectUnknownMembers(true)))
}

// checkLengths refuses a body at the first list or object that outgrows a batch.
// It comes before decoding, in which an item of three bytes can take hundreds.
// Malformed JSON is left for the decoder to explain.
func checkLengths(body []byte) error {
	if bytes.Count(body, []byte(",")) < maxBatchItems {
		return nil
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(body))
	for {
		if _, err := d.ReadToken(); err != nil || d.StackDepth() == 0 {
			return nil
		}
		kind, length := d.StackIndex(d.StackDepth())
		if kind == '{' {
			length /= 2 // names and values are counted apart
		}
		if length <= maxBatchItems {
			continue
		}
		return atField(d.StackPointer().Parent(), func(field string) error {
			if slices.Contains(batchFields, field) {
				return ranking.Invalid.Errorf("batch_too_large",
					"%s has more than %[2]d items; send at most %[2]d at a time", field, maxBatchItems)
			}
			return ranking.InvalidField(cmp.Or(field, "the body"),
				"has more than %d items, far more than it may have", maxBatchItems)
		})
	}
}

// atField blames a field, and in a batch names the item that it belongs to.
func atField(p jsontext.Pointer, blame func(field string) error) error {
	tokens := slices.Collect(p.Tokens())
	if len(tokens) < 2 || !slices.Contains(batchFields, tokens[0]) {
		return blame(strings.Join(tokens, "."))
	}
	index, _ := strconv.Atoi(tokens[1])
	field := cmp.Or(strings.Join(tokens[2:], "."), "the item")
	return batchError{tokens[0], &ranking.ItemError{Index: index, Err: blame(field)}}
}

func explainJSON(err error) error {
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return ranking.Invalid.Errorf("malformed_json", "the body is not valid JSON at byte %d, in %q: %v",
			syntax.ByteOffset, syntax.JSONPointer, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return ranking.Invalid.Errorf("malformed_json", "the body is not valid JSON: %v", err)
	}
	return atField(semantic.JSONPointer, func(field string) error {
		switch {
		case errors.Is(err, json.ErrUnknownName):
			return ranking.Invalid.Errorf("unknown_field",
				"%s is not a field of this request; check its spelling or leave it out", field)
		case semantic.GoType.Kind() == reflect.Slice:
			return ranking.InvalidField(field, "must be an array")
		case semantic.GoType.Kind() == reflect.Bool:
			return ranking.InvalidField(field, "must be true or false")
		case semantic.GoType.Kind() == reflect.String:
			return ranking.InvalidField(field, "must be a string")
		}
		return ranking.InvalidField(field, "must be an object")
	})
}

// checkSameAsPath lets a body repeat the user of its route.
func checkSameAsPath(s wire.Scalar, userID string) error {
	if s.Given() && s.Text != userID {
		return ranking.InvalidField("user_id", "differs from the path; leave it out")
	}
	return nil
}

// batchFields are those whose value is a batch.
var batchFields = []string{"scores", "users", "entrants"}

// parseBatch parses each item of a list, and names the first that is refused.
func parseBatch[In, Out any](field string, items []In, parse func(*In) (Out, error)) ([]Out, error) {
	if len(items) == 0 {
		return nil, ranking.InvalidField(field, "must list at least one item")
	}
	parsed := make([]Out, len(items))
	for i := range items {
		var err error
		if parsed[i], err = parse(&items[i]); err != nil {
			return nil, batchError{field, &ranking.ItemError{Index: i, Err: err}}
		}
	}
	return parsed, nil
}
