package response

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFaultIsNamedWithItsPlace(t *testing.T) {
	with := func(fields string) string { return `{"start_anchor": "a", "fields": {` + fields + `}}` }
	for source, want := range map[string]string{
		`"a"`:                         "response_template: want an object",
		`{"version": 2}`:              "version: only version 1",
		`{"field": {}}`:               `"field" is no known member`,
		`{"fields": {"content": {}}}`: "neither start_anchor nor",
		`{"fields": {"content": {}}, "defaults": {"content": "x"}}`: "defaults.content: a default that is not empty",
		strings.Repeat(" ", 1<<17):                                  "limit of 64 KiB",
		with(``):                                                    "no fields",
		with(`"a": {}, "b": {}`):                                    "more than one field",
		with(`"a": []`):                                             "fields.a: want an object",
		with(`"role": {}`):                                          "always the assistant's",
		with(`"a": {"open": []}`):                                   "a.open: want a string",
		with(`"a": {"open": ["x", ""]}`):                            "a.open[1]: want a string that is not empty",
		with(`"a": {"open": "x", "open_pattern": "x"}`):             "both open and open_pattern",
		with(`"a": {"close_pattern": "(?i)x"}`):                     "a.close_pattern: a group that starts with (?i)",
		with(`"a": {"open_pattern": "(?P<n>x)"}`):                   "a named group needs a transform",
		with(`"a": {"content": "yaml"}`):                            `"yaml" is no known parser`,
		with(`"a": {"content": "xml-inline"}`):                      "content_args.tag_pattern: want a pattern",
		with(`"a": {"join": ""}`):                                   "join needs repeats",
		with(`"a": {"transform_each": true}`):                       "needs a transform",
		with(`"a": {"transform": {"k": ["x{content}"]}}`):           "a.transform.k[0]: a placeholder must be the whole",
		with(`"content": {"content": "json"}`):                      "plain text",
		with(`"tool_calls": {"open": "x", "content": "text"}`):      "no function's name",
	} {
		_, err := Compile(source)
		assert.ErrorContains(t, err, want, source)
	}
}
