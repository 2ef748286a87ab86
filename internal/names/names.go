// Package names puts names in the form in which a search compares them.
package names

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// strokes are the accents that Unicode does not take apart from their letters.
var strokes = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ı", "i")

// Fold drops case, accents and the spaces around a name. It also takes Korean syllables
// apart, so that one which is half typed matches. Its results are stored, in the table
// nicknames, so a change here needs that table to be filled again.
func Fold(name string) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(name))
	return strings.TrimSpace(strokes.Replace(cases.Fold().String(unaccented)))
}
