package ranking

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEverySettingHasOneRowAndIsDescribed(t *testing.T) {
	var fields []string
	for field := range reflect.TypeFor[Settings]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields = append(fields, name)
	}
	require.ElementsMatch(t, fields, allSettings(), "settingRules needs one row for each field of Settings")

	spec, err := os.ReadFile("../controller/openapi.yaml")
	require.NoError(t, err)
	manual, err := os.ReadFile("../docs/api/contests.md")
	require.NoError(t, err)
	for _, name := range fields {
		assert.True(t, bytes.Contains(spec, []byte(" "+name+":")), "controller/openapi.yaml lacks %s", name)
		assert.True(t, bytes.Contains(manual, []byte("`"+name+"`")), "docs/api/contests.md lacks %s", name)
	}
}
