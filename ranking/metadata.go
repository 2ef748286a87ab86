package ranking

import "github.com/go-json-experiment/json/jsontext"

const maxMetadataBytes = 1024

// Metadata is a JSON object that a client keeps with a score, or "" for none. It has
// no spaces and its members are sorted, so two that say the same are equal.
type Metadata string

// ParseMetadata reads a JSON object. It leaves numbers as they are written, since
// a float would round a long id.
func ParseMetadata(text []byte) (Metadata, error) {
	value := jsontext.Value(text).Clone()
	if value.Format(jsontext.ReorderRawObjects(true)) != nil || value.Kind() != '{' {
		return "", InvalidField("metadata", `must be a JSON object, such as {"replay": "r-17"}`)
	}
	if len(value) > maxMetadataBytes {
		return "", InvalidField("metadata", "must be at most %d bytes long, not %d; "+
			"keep the rest elsewhere, and name it here", maxMetadataBytes, len(value))
	}
	return Metadata(value), nil
}

func (m Metadata) check() error {
	if m == "" {
		return nil
	}
	parsed, err := ParseMetadata([]byte(m))
	if err == nil && parsed != m {
		return InvalidField("metadata", "must be as ParseMetadata returns it")
	}
	return err
}
