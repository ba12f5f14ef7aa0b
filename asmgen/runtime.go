package asmgen

import (
	"bytes"
	_ "embed"
	"errors"
	goformat "go/format"
	"text/template"

	"github.com/tokgen/tokgen/internal/compiler/plan/family"
	"github.com/tokgen/tokgen/internal/format"
)

var (
	//go:embed split_go.tmpl
	splitGo string
	//go:embed merge_neon.tmpl
	mergeNEON string
	//go:embed cache_neon.tmpl
	cacheNEON string
	//go:embed copy_neon.tmpl
	copyNEON string
	//go:embed unescape_neon.tmpl
	unescapeNEON string
)

// Runtime returns the kernels that all models share, by their paths in the module. Each has
// a portable twin beside it.
func Runtime() (map[string][]byte, error) {
	const engine = "internal/engine/"
	files, errs := map[string][]byte{}, []error(nil)
	add := func(name string) func([]byte, error) {
		return func(data []byte, err error) { files[name], errs = data, append(errs, err) }
	}
	anyTable := Classifier{Name: "classify"}
	add(engine + "scan/anytable/classify_arm64.s")(ClassifyARM64([]Classifier{anyTable}))
	for name, kernels := range map[string]func(*amd64File){
		"added/starts":           addedKernel,
		"bitsplit/kernels":       splitKernels,
		"bpe/merge":              mergeKernel,
		"cache/probe":            cacheKernels,
		"decode/copy":            copyKernel,
		"decode/valid":           validKernel,
		"junction/cut":           junctionKernels,
		"norm/sieve":             sieveKernel,
		"pretok/spaces":          spacesKernel,
		"scan/anytable/classify": anyTable.kernels,
	} {
		f := newAMD64File()
		f.namesFields = true
		kernels(f)
		add(engine + name + "_amd64.s")(f.source())
	}
	add(engine + "bitsplit/kernels_arm64.s")(splitARM64())
	add(engine + "bpe/merge_arm64.s")(arm64Source(mergeNEON, map[string]uint64{"Mul2": format.Mul2, "FilterShift": format.FilterShift}))
	add(engine + "cache/probe_arm64.s")(arm64Source(cacheNEON, map[string]any{"Widen": append(widenIDs(2), widenIDs(3)...), "WideParts": wideParts()}))
	add(engine + "decode/copy_arm64.s")(arm64Source(copyNEON, nil))

	const unescape = "internal/host/corpus/jsonline/unescape"
	f := newAMD64File()
	unescapeKernels(f)
	add(unescape + "_amd64.s")(f.source())
	add(unescape + "_arm64.s")(unescapeARM64())

	declarations := template.Must(template.New("").Funcs(template.FuncMap{"statement": wasmStatement}).Parse(splitGo))
	for name, part := range map[string]string{
		engine + "bitsplit/kernels_amd64.go": "kernels_amd64", engine + "bitsplit/kernels_arm64.go": "kernels_arm64",
		engine + "bitsplit/kernels_wasm.go": "kernels_wasm", engine + "bitsplit/kernels_other.go": "kernels_other", "runtime/tokimpl/splitters.go": "steps",
	} {
		out := bytes.NewBufferString(header)
		err := declarations.ExecuteTemplate(out, part, map[string]any{"Kernels": family.Kernels(), "Signature": splitSignature})
		errs = append(errs, err)
		add(name)(goformat.Source(out.Bytes()))
	}
	return files, errors.Join(errs...)
}
