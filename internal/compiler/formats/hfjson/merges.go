package hfjson

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/spread"
	"github.com/tokgen/tokgen/internal/format"
)

// readMerges resolves the merge list. The reference cuts the prefix's length from every
// right part, whether or not the part starts with the prefix.
func readMerges(list jsondoc.Node, vocab spec.Vocabulary, prefixLen int) []spec.Merge {
	// Only the start of each batch is noted here, which is little work for one core.
	const batch = 1 << 12
	var starts []jsontext.Value
	count := 0
	for i, raw := range list.RawItems(spec.MaxMerges) {
		count++
		if i%batch == 0 {
			starts = append(starts, raw[:cap(raw)])
		}
	}
	merges := make([]spec.Merge, count)
	faults := make([]jsondoc.Report, len(starts))
	spread.Ranges(count, batch, func(from, to int) {
		r := mergeReader{jsondoc.Node{Path: list.Path, Report: &faults[from/batch]}, vocab, prefixLen, starts[0].Kind(), nil}
		raw, rest := jsondoc.FirstValue(starts[from/batch])
		for i := from; i < to && !r.Failed(); i++ {
			merges[i] = r.read(i, raw)
			raw, rest = jsondoc.FirstValue(rest)
		}
	})
	for _, f := range faults {
		list.Err = cmp.Or(list.Err, f.Err)
	}
	return slices.DeleteFunc(merges, func(m spec.Merge) bool { return m.Result == format.NoID })
}

type mergeReader struct {
	jsondoc.Node
	vocab     spec.Vocabulary
	prefixLen int
	spelled   jsontext.Kind
	joined    []byte
}

// read gives a version line the Result format.NoID.
func (r *mergeReader) read(i int, raw jsontext.Value) spec.Merge {
	left, right, ok := mergeParts(raw)
	switch {
	case r.spelled == '"' && raw.Kind() == '"' && bytes.HasPrefix(left, []byte("#version")):
		return spec.Merge{Result: format.NoID}
	case !ok:
		r.Item(i, raw).Want(`two tokens, as "a b" or ["a", "b"]`)
	case raw.Kind() != r.spelled:
		r.Item(i, raw).Failf("merges must be all strings or all pairs")
	case len(right) < r.prefixLen:
		r.Item(i, raw).Failf("%s is shorter than continuing_subword_prefix", spec.Quote(string(right)))
	default:
		r.joined = append(append(r.joined[:0], left...), right[r.prefixLen:]...)
		m, err := spec.Resolve(r.vocab, left, right, r.joined)
		if err != nil {
			r.Item(i, raw).Failf("%v", err)
		}
		return m
	}
	return spec.Merge{}
}

func mergeParts(raw jsontext.Value) (left, right []byte, ok bool) {
	if raw.Kind() == '"' {
		left, right, ok = bytes.Cut(jsondoc.Unquote(raw), []byte(" "))
		return left, right, ok && bytes.IndexByte(right, ' ') < 0
	}
	parts, ok := jsondoc.Pair(raw)
	if !ok || parts[0].Kind() != '"' || parts[1].Kind() != '"' {
		return nil, nil, false
	}
	return jsondoc.Unquote(parts[0]), jsondoc.Unquote(parts[1]), true
}
