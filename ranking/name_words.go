package ranking

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The words of nicknames are stored, in the table name_words. A change here needs that table to be filled again.

// MaxSearchKeyBytes is how much of a folded name or of a word an index keeps.
const MaxSearchKeyBytes = 64

// SearchKey returns what an index keeps of a folded name or of a word.
func SearchKey(text string) string { return text[:min(len(text), MaxSearchKeyBytes)] }

// asTyped spells Korean key by key. While a word is typed, a syllable's first consonant shows
// as the last of the one before, and a double vowel or final shows by halves.
var asTyped = func() *strings.Replacer {
	const finals = "ᄀ ᄁ ᄀᄉ ᄂ ᄂᄌ ᄂᄒ ᄃ ᄅ ᄅᄀ ᄅᄆ ᄅᄇ ᄅᄉ ᄅᄐ ᄅᄑ ᄅᄒ ᄆ ᄇ ᄇᄉ ᄉ ᄊ ᄋ ᄌ ᄎ ᄏ ᄐ ᄑ ᄒ"
	const firstFinal = '\u11A8'
	pairs := []string{
		"\u116A", "\u1169\u1161", "\u116B", "\u1169\u1162", "\u116C", "\u1169\u1175", "\u116F", "\u116E\u1165",
		"\u1170", "\u116E\u1166", "\u1171", "\u116E\u1175", "\u1174", "\u1173\u1175",
	}
	for i, keys := range strings.Fields(finals) {
		pairs = append(pairs, string(firstFinal+rune(i)), keys)
	}
	return strings.NewReplacer(pairs...)
}()

func asHiragana(r rune) rune {
	if 'ァ' <= r && r <= 'ヶ' {
		return r - 'ァ' + 'ぁ'
	}
	return r
}

func partsWords(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mc) }

// wordsOf splits a folded name. Spaces between Han or Hangul letters part nothing, but with
// suffixes each of them begins one more word, so that the second half of such a name is found too.
func wordsOf(folded string, suffixes bool) (words []string) {
	joins := func(r rune) bool { return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hangul) }
	open := 0 // The words from here on end where the last one does.
	last := ' '
	for field := range strings.FieldsSeq(strings.Map(asHiragana, asTyped.Replace(folded))) {
		first, _ := utf8.DecodeRuneInString(field)
		goesOn := joins(last) && joins(first)
		last, _ = utf8.DecodeLastRuneInString(field)
		for word := range strings.FieldsFuncSeq(field, partsWords) {
			if !goesOn {
				open = len(words)
			}
			for i := open; i < len(words); i++ {
				words[i] += word
			}
			if !goesOn || suffixes {
				words = append(words, word)
			}
			goesOn = false
		}
	}
	return words
}

// SoughtWords returns the words of a folded query.
func SoughtWords(folded string) []string { return wordsOf(folded, false) }

// HasWords reports whether each sought word, of which there must be one, begins a word of a folded name.
func HasWords(folded string, sought []string) bool {
	words := wordsOf(folded, true)
	isMissing := func(s string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, s) })
	}
	return len(sought) > 0 && !slices.ContainsFunc(sought, isMissing)
}

// WordKeys returns the search keys of a folded name's words, in order. It leaves out any that the
// name's own key already finds, so a name of one plain word has none.
func WordKeys(folded string) (keys []string) {
	for _, word := range wordsOf(folded, true) {
		if key := SearchKey(word); !strings.HasPrefix(folded, key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
