package importer

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"
)

// A fileID names one import of a file. The log is the only record of imports: a row that
// has no event id of its own is given one of these two, which are stored and so never change.
//
//	import-DIGEST-ORDINAL
//	import.LINEAGE.VERSION.DIGEST-ORDINAL
//
// The id stands for the whole file, because two rounds may well share a row.
type fileID struct {
	// A lineage is a chain of files, each of which took the place of the one before. It is the
	// hash of a name, or the digest of a first file that had no name.
	lineage string
	version int    // zero for a first file that had no name
	digest  string // of the file's results
}

func unnamedFile(digest string) fileID { return fileID{lineage: digest, digest: digest} }

// eventID returns the event id of a row. ordinal is the row's position among those that could be read. The
// line number would not do, since adding a title or a blank row must not change any id.
func (f fileID) eventID(ordinal int) string {
	if f.version == 0 {
		return fmt.Sprintf("import-%s-%d", f.digest, ordinal)
	}
	return fmt.Sprintf("import.%s.%d.%s-%d", f.lineage, f.version, f.digest, ordinal)
}

var derivedID = regexp.MustCompile(`^import(?:-|\.([\w-]{16})\.([1-9]\d{0,8})\.)([\w-]{16})-\d+$`)

// fileOf returns the import that derived an event id, if one did.
func fileOf(eventID string) (fileID, bool) {
	m := derivedID.FindStringSubmatch(eventID)
	switch {
	case m == nil:
		return fileID{}, false
	case m[1] == "":
		return unnamedFile(m[3]), true
	}
	version, _ := strconv.Atoi(m[2]) // The pattern has checked it.
	return fileID{lineage: m[1], version: version, digest: m[3]}, true
}

func lineageOfName(name string) string {
	sum := sha256.Sum256([]byte(name))
	return shortDigest(sum[:])
}

// lineageOfCopy is for the nth time that a file is added again. No argument of a
// command can hold a zero byte, so no name has the same lineage.
func lineageOfCopy(digest string, n int) string {
	return lineageOfName(fmt.Sprintf("\x00%s %d", digest, n))
}

func shortDigest(sum []byte) string { return base64.RawURLEncoding.EncodeToString(sum[:12]) }
