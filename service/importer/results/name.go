package results

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// unwrap joins the lines of a cell that was wrapped by hand.
var unwrap = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ", "\t", " ")

// roundedID is how a spreadsheet writes a number of twelve digits or more to CSV.
var roundedID = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)

// spreadsheetDigits is how many digits of a number a spreadsheet keeps.
const spreadsheetDigits = 15

// checkDigits refuses a record whose user id seems to have lost digits in a spreadsheet.
func (v *values) checkDigits(r record) error {
	for _, column := range v.columns[userField] {
		c := r.at(column)
		isTooLong := c.kind == numberCell && len(c.text) > spreadsheetDigits && !strings.Contains(c.text, ".")
		if v.line != jsonHeaderLine && !v.isVerbatim && (isTooLong || roundedID.MatchString(c.trimmed())) {
			return fmt.Errorf("user_id %.60q looks like a long number that a spreadsheet has rounded, "+
				"which may merge users; format the column as text and enter the ids again", c.trimmed())
		}
	}
	return nil
}

// A program that saves text in a code page writes ? for each letter which that lacks, and one
// that reads text in the wrong encoding writes U+FFFD.
var (
	allLettersLost  = regexp.MustCompile(`^\PL*[?\x{FFFD}]\PL*$`)
	someLettersLost = regexp.MustCompile(`\?\pL|\x{FFFD}`)

	errLettersLost = errors.New("seems to have lost letters by being saved in a code page, which may merge names; " +
		"save the original as xlsx or as CSV UTF-8")
)

// checkLetters refuses a record with a name of which no letter is left.
func (v *values) checkLetters(r record) error {
	for _, f := range [...]field{userField, nicknameField, nameField, taskField, divisionField} {
		for _, column := range v.columns[f] {
			text := r.at(column).trimmed()
			if v.mayLoseLetters && strings.ContainsAny(text, "?\ufffd") && allLettersLost.MatchString(text) {
				return fmt.Errorf("%s %.60q %w", fields[f].name, text, errLettersLost)
			}
		}
	}
	return nil
}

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
	if v.mayLoseLetters && strings.ContainsAny(name, "?\ufffd") && someLettersLost.MatchString(name) {
		warning = fmt.Errorf("%s %.60q %w", fields[f].name, name, errLettersLost)
	}
	if !strings.ContainsFunc(name, unicode.IsControl) {
		return name, warning
	}
	name = unwrap.Replace(name)
	clean := strings.Join(strings.FieldsFunc(name, unicode.IsControl), "")
	if clean == name {
		return name, warning
	}
	clean = strings.TrimSpace(clean)
	return clean, fmt.Errorf("%s %.60q has control characters, and is read as %.60q", fields[f].name, name, clean)
}

// divisions reads one from each division column that is not blank.
func (v *values) divisions(r record) (divisions []string) {
	for _, column := range v.columns[divisionField] {
		if division := unwrap.Replace(r.at(column).trimmed()); division != "" {
			divisions = append(divisions, division)
		}
	}
	return divisions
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
