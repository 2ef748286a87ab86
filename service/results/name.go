package results

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// unwrap joins the lines of a cell that was wrapped by hand.
var unwrap = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ", "\t", " ")

// roundedID is how a spreadsheet writes a number of twelve digits or more to CSV.
var roundedID = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)

// name reads a user id or a nickname from its columns. It drops control
// characters, which nobody sees in the file, and warns that it did.
func (v *values) name(r record, f field) (name string, warning error) {
	var parts []string
	for _, column := range v.columns[f] {
		if part := v.namePart(r.at(column).text); part != "" {
			parts = append(parts, part)
		}
	}
	name = strings.Join(parts, " ")
	if f == userField && roundedID.MatchString(name) {
		return name, fmt.Errorf("user_id %q looks like a long number that a spreadsheet has rounded, which may merge users; format the column as text and enter the ids again", name)
	}
	if v.former && f == userField || !strings.ContainsFunc(name, unicode.IsControl) {
		return name, nil
	}
	name = unwrap.Replace(name)
	clean := strings.Join(strings.FieldsFunc(name, unicode.IsControl), "")
	if clean == name {
		return name, nil
	}
	clean = strings.TrimSpace(clean)
	return clean, fmt.Errorf("%s %.60q has control characters, and is read as %.60q", fields[f].name, name, clean)
}

// namePart trims a cell, unless it is from our export, which keeps spaces and
// puts one apostrophe before any text that a spreadsheet would run or trim.
func (v *values) namePart(text string) string {
	if !v.isVerbatim || strings.HasPrefix(text, " ") { // export puts an apostrophe before a leading space
		text = strings.TrimSpace(text)
	}
	if v.isExport {
		return fromText(text)
	}
	return text
}
