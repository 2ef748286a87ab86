package ranking_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestANameIsFoundByItsWords(t *testing.T) {
	for name, queries := range map[string]struct{ finding, missing []string }{
		"[TSM] Falcon":   {[]string{"Falcon", "fal tsm", "[tsm", "TSM_f"}, []string{"alcon", "falcon x", "[", "tsmfalcon"}},
		"xX_Dark🔥Lord":   {[]string{"lord", "dark xx"}, []string{"darklord"}},
		"박서준":            {[]string{"ㅂ", "바", "박ㅅ", "밗", "박섲", "박 서준"}, []string{"서준", "반"}},
		"최 민호":           {[]string{"초", "최민", "최 민호", "민호", "쵬"}, []string{"호"}},
		"山田 太郎 Jr":       {[]string{"山田太郎", "太郎", "jr 山"}, []string{"郎"}},
		"サクラ・キノモト":       {[]string{"さく", "きの", "ｻｸﾗ"}, []string{"くら"}},
		"Éva O’Brien-Ng": {[]string{"ng eva", "o'b", "brien"}, []string{"obrien"}},
	} {
		folded := ranking.FoldName(name)
		keys := append(ranking.WordKeys(folded), folded)
		for _, query := range queries.finding {
			sought := ranking.SoughtWords(ranking.FoldName(query))
			assert.True(t, ranking.HasWords(folded, sought), "%s finds %s", query, name)
			for _, word := range sought {
				isFound := slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(key, word) })
				assert.True(t, isFound, "the indexes have %s of %s", word, name)
			}
		}
		for _, query := range queries.missing {
			assert.False(t, ranking.HasWords(folded, ranking.SoughtWords(ranking.FoldName(query))), "%s finds %s", query, name)
		}
	}
	assert.Empty(t, ranking.WordKeys("mary"))
}
