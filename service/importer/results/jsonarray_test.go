package results

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAJSONArrayIsReadHoweverItIsLaidOut(t *testing.T) {
	const first, second = `{"user_id": "ivy", "score": 4}`, `{"user_id": "max", "score": 2.5}`
	for _, content := range []string{
		"[" + first + "," + second + "]",
		"[\n  " + first + ",\n  " + second + "\n]\n",
		"\ufeff\r\n[ {\r\n\"user_id\": \"ivy\",\r\n\"score\": 4\r\n}, " + second + " ]",
		"```json\n[" + first + ",\n" + second + "]\n```\n",
		"[" + first + strings.Repeat(",{}", MaxLineBytes/3) + "," + second + "]",
	} {
		require.Equal(t, "ivy 4 | max 2.5", describe(content, Options{}), "%.60s", content)
	}
}

func TestAFaultInAJSONArrayNamesItsPlace(t *testing.T) {
	const good = `{"user_id": "ivy", "score": 4}`
	for content, want := range map[string]string{
		"[\n" + good + ",\n\n{\n\"user_id\": \"max\"\n},\n7]": `^ivy 4 \| line 4: has no score.* \| line 7: is not one JSON object`,
		"[" + good + `,{"user_id": "max"}]`:                   `^ivy 4 \| line 2: has no score`,
		"[\n" + good + ",\n" + good:                           `^refused: line 3: the JSON array is damaged`,
		"[\n" + good + "\n" + good + "]":                      `^refused: line 3: the JSON array is damaged`,
		"[" + good + "]\n[" + good + "]":                      `^refused: line 2: .*after the JSON array`,
		"[\n" + good + ",\n{\"user_id\": \"Zo\xeb\"}]":        `^refused: line 3: .*not UTF-8`,
		"[\n{\n\"score\": NaN}]":                              `^refused: line 3: the JSON array is damaged`,
		"[]":                                                  `^refused: .*is empty`,

		`[{"user_id": "` + strings.Repeat("x", 3*MaxLineBytes) + `"}]`: `^refused: line 1: the row is longer`,
	} {
		require.Regexp(t, want, describe(content, Options{}), "%.60s", content)
	}
}
