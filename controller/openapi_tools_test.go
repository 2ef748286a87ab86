package controller_test

import (
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// checkSchema looks for what the loader accepts, and Redocly or a generator of clients does not.
func checkSchema(t *testing.T, where string, ref *openapi3.SchemaRef) {
	if ref == nil || ref.Ref != "" {
		return
	}
	s := ref.Value
	assert.False(t, s.Nullable && s.Type == nil, "%s: nullable needs a type beside it", where)
	hasMembers := len(s.Properties)+len(s.AllOf) > 0 || s.AdditionalProperties != openapi3.AdditionalProperties{}
	assert.False(t, s.Type.Is("object") && !hasMembers, "%s: a client would take this for an empty object", where)
	checkSchema(t, where+"[]", s.Items)
	checkSchema(t, where+".*", s.AdditionalProperties.Schema)
	for name, property := range s.Properties {
		checkSchema(t, where+"."+name, property)
	}
	for _, parts := range []openapi3.SchemaRefs{s.AllOf, s.AnyOf, s.OneOf} {
		for _, part := range parts {
			checkSchema(t, where, part)
		}
	}
}

func TestTheOpenAPIFileSuitsLintersAndGenerators(t *testing.T) {
	t.Parallel()
	spec, err := site.Spec()
	require.NoError(t, err)
	for name, schema := range spec.Components.Schemas {
		checkSchema(t, name, schema)
	}
	for _, tag := range spec.Tags {
		assert.NotEmpty(t, tag.Description, tag.Name)
	}
	for _, item := range spec.Paths.Map() {
		for _, operation := range item.Operations() {
			id := operation.OperationID
			assert.NotNil(t, operation.Responses.Value("4XX"), "%s needs a 4XX reply", id)
			for _, response := range operation.Responses.Map() {
				for _, content := range response.Value.Content {
					checkSchema(t, id, content.Schema)
				}
			}
			if body := operation.RequestBody; body != nil {
				checkSchema(t, id, body.Value.Content.Get("application/json").Schema)
			}
			if id == "getLeaderboard" || id == "getGameTop" {
				assert.NotNil(t, operation.Parameters.GetByInAndName("query", "around"), "%s takes around", id)
			}
		}
	}
}
