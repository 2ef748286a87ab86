package importer

// These are for the tests in package importer_test.

const BulkEvents = bulkEvents

var ErrOwnIDs = errOwnIDs

func BadLines(bad BadRows) (lines []int) {
	for _, row := range bad.Reported {
		lines = append(lines, row.Line)
	}
	return lines
}
