package clics

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	json "github.com/go-json-experiment/json/v1"
)

// maxObjects bounds each collection. A world final has a few thousand submissions.
const maxObjects = 1_000_000

// A notification is one line. The 2020-03 form has an op, and its id names the line. In the
// later form the id names the object, and data is null for one that is deleted.
type notification struct {
	Type string          `json:"type"`
	Op   string          `json:"op"`
	ID   json.RawMessage `json:"id"`
	Data json.RawMessage `json:"data"`
	line int
}

// noData also matches {"id": null}, which PC² writes for null.
var noData = regexp.MustCompile(`^(|null|\{\s*"id"\s*:\s*null\s*\})$`)

func (n notification) isDeletion() bool { return n.Op == "delete" || noData.Match(n.Data) }

func (n notification) deletedID() (string, error) {
	var gone identified
	err := json.Unmarshal(n.ID, &gone.ID)
	if n.Op != "" {
		err = json.Unmarshal(n.Data, &gone)
	}
	if err != nil {
		return "", errors.New("this line deletes an object, and does not say which")
	}
	return gone.ID, nil
}

// A collection is the objects of one type, by id. It remembers those that were deleted.
type collection[T object] map[string]*member[T]

type member[T object] struct {
	value      T
	order      int // its position in the order of first mentions
	line       int // the line that last mentioned it
	deleted    bool
	wasDeleted bool // now or at any time before
}

func (m *member[T]) delete() { m.deleted, m.wasDeleted = true, true }

// update applies a line about one object, or about all, and passes each that it touches to note.
func (c *collection[T]) update(n notification, note func(T)) error {
	if n.isDeletion() {
		id, err := n.deletedID()
		if m := (*c)[id]; m != nil {
			m.delete()
			note(m.value)
		}
		return err
	}
	isWhole := bytes.HasPrefix(n.Data, []byte("["))
	objects := []json.RawMessage{n.Data}
	if isWhole {
		objects = nil
		if err := json.Unmarshal(n.Data, &objects); err != nil {
			return err
		}
	}
	values := make([]T, len(objects))
	for i, text := range objects { // One at a time, so that an error names the type and its field.
		if err := json.Unmarshal(text, &values[i]); err != nil {
			return err
		}
	}
	for _, value := range values {
		if err := value.check(); err != nil {
			return err
		}
	}
	if len(*c)+len(values) > maxObjects {
		return fmt.Errorf("the feed has over %d %s", maxObjects, n.Type)
	}
	for _, value := range values {
		c.put(value, n.line)
		note(value)
	}
	if !isWhole {
		return nil
	}
	for _, m := range *c {
		if m.line != n.line {
			m.delete()
			note(m.value)
		}
	}
	return nil
}

func (c *collection[T]) put(value T, line int) {
	if *c == nil {
		*c = collection[T]{}
	}
	m := (*c)[value.id()]
	if m == nil {
		m = &member[T]{order: len(*c)}
		(*c)[value.id()] = m
	}
	m.value = value
	m.line = line
	m.deleted = false
}

// find returns an object unless it is unknown or deleted.
func (c collection[T]) find(id string) (value T, ok bool) {
	if m := c[id]; m != nil && !m.deleted {
		return m.value, true
	}
	return value, false
}

// inOrder lists the members, deleted or not, as the feed first mentioned them.
func (c collection[T]) inOrder() []*member[T] {
	return slices.SortedFunc(maps.Values(c), func(a, b *member[T]) int { return a.order - b.order })
}
