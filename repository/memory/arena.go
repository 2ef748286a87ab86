package memory

import "encoding/binary"

// An arena stores small blocks of bytes in large pages. Blocks are named by numbers and not
// by pointers, so the garbage collector has nothing to follow, however many there are.
//
// A freed block is used again for the next one of its size. Nothing is ever moved.
type arena struct {
	pages [][]byte
	free  map[int]ref // by size, the first of a chain of freed blocks, each of which names the next
}

// A ref names a block, by its offset in units. The zero ref names none.
type ref uint32

const (
	unitBytes = 8
	// pageBytes is far more than the longest block, which is a profile of about 3 KB.
	pageBytes = 64 << 10
	// Each block begins with the length of its content.
	lengthBytes = 2
	// maxArenaBytes is as far as a ref reaches.
	maxArenaBytes = unitBytes << 32
)

func blockSize(length int) int { return (lengthBytes + length + unitBytes - 1) / unitBytes * unitBytes }

// from returns the rest of a block's page, from the start of the block.
func (a *arena) from(r ref) []byte {
	const pageUnits = pageBytes / unitBytes
	return a.pages[r/pageUnits][r%pageUnits*unitBytes:]
}

// get returns a block's content, which may be changed in place until the next add.
func (a *arena) get(r ref) []byte {
	block := a.from(r)
	return block[lengthBytes : lengthBytes+binary.LittleEndian.Uint16(block)]
}

// add stores a copy of some bytes.
func (a *arena) add(content []byte) ref {
	size := blockSize(len(content))
	r := a.free[size]
	if r == 0 {
		r = a.grow(size)
	} else {
		a.free[size] = ref(binary.LittleEndian.Uint32(a.from(r)))
	}
	block := a.from(r)
	binary.LittleEndian.PutUint16(block, uint16(len(content)))
	copy(block[lengthBytes:], content)
	return r
}

// grow takes room from the end of the last page. The first page starts small, since most boards are.
func (a *arena) grow(size int) ref {
	if len(a.pages) == 0 {
		a.pages, a.free = [][]byte{make([]byte, unitBytes)}, map[int]ref{}
	}
	if len(a.pages[len(a.pages)-1])+size > pageBytes {
		a.pages = append(a.pages, make([]byte, 0, pageBytes))
	}
	last := len(a.pages) - 1
	offset := len(a.pages[last])
	a.pages[last] = append(a.pages[last], make([]byte, size)...)
	return ref(last*(pageBytes/unitBytes) + offset/unitBytes)
}

// remove wipes a block, so that an erased user does not linger in it. It ignores the zero ref.
func (a *arena) remove(r ref) {
	if r == 0 {
		return
	}
	size := blockSize(len(a.get(r)))
	block := a.from(r)[:size]
	clear(block)
	binary.LittleEndian.PutUint32(block, uint32(a.free[size]))
	a.free[size] = r
}

func (a *arena) size() int64 {
	if len(a.pages) == 0 {
		return 0
	}
	return int64(cap(a.pages[0])) + int64(len(a.pages)-1)*pageBytes
}
