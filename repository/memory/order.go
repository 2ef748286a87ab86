package memory

import (
	"slices"
	"sort"
)

// An order is a B+ tree of records, best first, whose inner nodes count the records below
// each child. So a record's position, and the record at a position, are each one descent.
//
// A node is split when it is full, and deleted when it is empty. Sparse nodes are not
// merged: as scores rise they drain and go, and until then they count in the board's size.
type order struct {
	arena  *arena
	fanout int
	root   node
	nodes  int // below the root
}

const (
	defaultFanout = 128
	// nodeBytes is a full leaf, with its share of its parent.
	nodeBytes = 4*defaultFanout + 96
)

type node struct {
	count    int64   // of all the records in and below it
	refs     []ref   // a leaf's records, or the first record below each child
	children []*node // nil in a leaf
}

// upTo returns how many of a node's refs are not after a place.
func (o *order) upTo(n *node, p place) int {
	return sort.Search(len(n.refs), func(i int) bool { return record(o.arena.get(n.refs[i])).isAfter(p) })
}

// childFor returns the index of the child in which a place lies.
func (o *order) childFor(n *node, p place) int { return max(o.upTo(n, p)-1, 0) }

// countUpTo returns how many records are not after a place.
func (o *order) countUpTo(p place) (count int64) {
	n := &o.root
	for n.children != nil {
		i := o.childFor(n, p)
		for _, child := range n.children[:i] {
			count += child.count
		}
		n = n.children[i]
	}
	return count + int64(o.upTo(n, p))
}

// appendFrom appends the records from a position on, until the list is full.
func (n *node) appendFrom(list []ref, position int64) []ref {
	if n.children == nil {
		refs := n.refs[min(position, n.count):]
		return append(list, refs[:min(len(refs), cap(list)-len(list))]...)
	}
	for i := 0; i < len(n.children) && len(list) < cap(list); i++ {
		if child := n.children[i]; position < child.count {
			list = child.appendFrom(list, position)
		}
		position = max(position-n.children[i].count, 0)
	}
	return list
}

func (o *order) insert(r ref) {
	second := o.insertBelow(&o.root, r, record(o.arena.get(r)).place())
	if second != nil {
		first := new(o.root)
		o.nodes++
		o.root = node{
			count:    first.count + second.count,
			refs:     []ref{first.refs[0], second.refs[0]},
			children: []*node{first, second},
		}
	}
}

// insertBelow returns the second half of n, if n had to be split.
func (o *order) insertBelow(n *node, r ref, p place) *node {
	n.count++
	if n.children == nil {
		n.refs = slices.Insert(n.refs, o.upTo(n, p), r)
	} else {
		i := o.childFor(n, p)
		second := o.insertBelow(n.children[i], r, p)
		n.refs[i] = n.children[i].refs[0]
		if second != nil {
			n.refs = slices.Insert(n.refs, i+1, second.refs[0])
			n.children = slices.Insert(n.children, i+1, second)
		}
	}
	if len(n.refs) < o.fanout {
		return nil
	}
	return o.split(n)
}

func (o *order) split(n *node) *node {
	half := len(n.refs) / 2
	second := &node{refs: append(make([]ref, 0, o.fanout), n.refs[half:]...)}
	n.refs = n.refs[:half]
	if n.children == nil {
		second.count = int64(len(second.refs))
	} else {
		second.children = slices.Clone(n.children[half:])
		n.children = slices.Delete(n.children, half, len(n.children))
		for _, child := range second.children {
			second.count += child.count
		}
	}
	n.count -= second.count
	o.nodes++
	return second
}

// remove takes out a record that is in the tree, and still in the arena.
func (o *order) remove(r ref) {
	o.removeBelow(&o.root, record(o.arena.get(r)).place())
	if o.root.count == 0 {
		o.root = node{}
	}
}

func (o *order) removeBelow(n *node, p place) {
	n.count--
	i := o.childFor(n, p)
	if n.children != nil {
		child := n.children[i]
		if o.removeBelow(child, p); child.count > 0 {
			n.refs[i] = child.refs[0]
			return
		}
		n.children = slices.Delete(n.children, i, i+1)
		o.nodes--
	}
	n.refs = slices.Delete(n.refs, i, i+1)
}
