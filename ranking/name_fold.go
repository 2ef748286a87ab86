package ranking

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// plainLetters drops the accents that Unicode does not take apart from their letters, and
// straightens the apostrophe that phones type.
var plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ı", "i", "’", "'")

const blankBraille = '\u2800'

// FoldName drops case, accents, invisible characters and the spaces around a name. It also takes
// Korean syllables apart, so that one which is half typed matches. Its results are stored, in
// the table nicknames, so a change here needs that table to be filled again.
func FoldName(name string) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Mn, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point) || r == blankBraille {
			return -1
		}
		return r
	}, norm.NFKD.String(name))
	return strings.TrimSpace(plainLetters.Replace(cases.Fold().String(unaccented)))
}
