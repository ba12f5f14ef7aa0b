package corpus_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/host/corpus"
)

// records returns each with its place, as "LINE: JSON" or "LINE: FAULT".
func records(format corpus.Format, data string) (got []string, err error) {
	layout := corpus.Layout{Format: format, Field: "messages", Records: &corpus.Records{
		Columns: []string{"tools", "json"},
		IsItem:  func(value []byte) bool { return bytes.HasPrefix(value, []byte(`"`)) },
	}}
	err = piped([]byte(data)).Blocks([]string{corpus.Stdin}, layout, nil, func(b corpus.Block) (corpus.Block, error) {
		all, err := b.AppendRecords(nil)
		for _, r := range all {
			if r.Fault == nil {
				r.Fault = fmt.Errorf("%s", r.JSON)
			}
			got = append(got, strings.TrimPrefix(b.Locate(r, r.Fault).Error(), "standard input:"))
		}
		return b, err
	})
	return got, err
}

func TestRecordsInEachShapeOfJSON(t *testing.T) {
	long := `{"a": "` + strings.Repeat(`\"]\\`, 200_000) + `"}`
	for data, want := range map[string][]string{
		"":                               nil,
		" [ ]\n":                         nil,
		"\uFEFF{}\r\n\n[1]\r\uFEFF{}":    {"1: {}", "3: [1]", "4: {}"},
		`["a"]` + "\n" + `["b"]`:         {`1: ["a"]`, `2: ["b"]`},
		"[]\n[]":                         {"1: []", "2: []"},
		`{"a": "cut` + "\n" + `{"a": 1}`: {`1: {"a": "cut`, `2: {"a": 1}`},
		`[{},[1] , null]`:                {"1: item 1: {}", "1: item 2: [1]", "1: item 3: null"},
		"[\r\n{\r\n},\r\n{}]\n\uFEFF[5]": {"2: item 1: {\r\n}", "4: item 2: {}", "5: item 1: 5"},
		"{\n}\n{\n}":                     {"1: {\n}", "3: {\n}"},
		"[\"a\",\n\"b\"]":                {"1: [\"a\",\n\"b\"]"},
		"[{},\n" + long + ",\n{}]":       {"1: item 1: {}", "2: item 2: " + long, "3: item 3: {}"},
	} {
		got, err := records(corpus.Auto, data)
		require.NoError(t, err, "%.40q", data)
		assert.True(t, slices.Equal(want, got), "%.40q gives %.40q", data, got)
	}
	for data, want := range map[string]string{
		"[{},\n{}":       ":2: the file is cut short",
		"[{},\n{\"a\":1": ":2: the JSON value does not end",
		"[{}\n{}]":       ":2: item 1 is followed by no comma",
		"[{},\n]":        ":2: invalid JSON",
		"[{}]\n{}":       ":2: more follows the JSON array",
	} {
		got, err := records(corpus.Auto, data)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, "1: item 1: {}", got[0])
	}
	_, err := records(corpus.Auto, "{\x00}\x00")
	assert.ErrorContains(t, err, "a NUL")
}

func TestRecordsOfATable(t *testing.T) {
	got, err := records(corpus.CSV, "id,tools,messages\n1,,\"[\"\"a\n\"\"]\"\n2,[],\xff\n3,[],x\n")
	require.NoError(t, err)
	require.Len(t, got, 3)
	assert.Equal(t, `2: {"messages":"[\"a\n\"]"}`, got[0])
	assert.Contains(t, got[1], "4: byte 0xFF")
	assert.Equal(t, `5: {"tools":"[]","messages":"x"}`, got[2])
}

// exactly keeps the spelling of numbers.
func exactly(t *testing.T, text string) (value any) {
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	require.NoError(t, d.Decode(&value), text)
	return value
}

func TestNestedColumnsGiveWhatPyarrowWasGiven(t *testing.T) {
	want := slices.Collect(strings.Lines(string(read(t, "records.jsonl"))))
	for _, name := range []string{"records1.parquet", "records2.parquet"} {
		got, err := records(corpus.Auto, string(read(t, name)))
		require.NoError(t, err)
		require.Len(t, got, len(want))
		for i, line := range want {
			assert.Equal(t, exactly(t, line), exactly(t, strings.TrimPrefix(got[i], fmt.Sprint(i+1, ": "))), name)
		}
	}
	_, err := records(corpus.Auto, string(read(t, "none.parquet")))
	assert.ErrorContains(t, err, `no column "messages" among ["id", "text", "meta", `)
}

func TestAChangedByteInNestedColumnsGivesRowsOrAnError(t *testing.T) {
	data := read(t, "records2.parquet")
	refused := 0
	for i := 5; i < len(data); i += 7 {
		changed := slices.Clone(data)
		changed[i] ^= 1 << (i % 8)
		if got, err := records(corpus.Parquet, string(changed)); err != nil {
			refused++
		} else {
			require.Len(t, got, 30, "byte %d", i)
		}
	}
	assert.Greater(t, refused, 100)
}

func FuzzRecords(f *testing.F) {
	f.Add(string(read(f, "records1.parquet")))
	f.Add(string(read(f, "records2.parquet")))
	f.Add(`[{"a": "\"]"}, [1]]`)
	f.Fuzz(func(t *testing.T, data string) {
		got, err := records(corpus.Auto, data)
		var items []json.RawMessage
		if json.Unmarshal([]byte(data), &items) == nil && len(items) > 0 && items[0][0] != '"' {
			require.NoError(t, err)
			require.Len(t, got, len(items))
		}
	})
}
