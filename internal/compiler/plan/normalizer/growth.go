package normalizer

import (
	"fmt"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// maxGrowth is how many times longer the steps before the model may make a text.
const maxGrowth = 4096

// CheckGrowth refuses a pipeline that could expand a text of 256 bytes past maxGrowth.
//
// The Unicode forms and lower case expand a character only once, however often they run. So
// they count only in the texts that other steps write, which are taken as fully decomposed.
func CheckGrowth(t *spec.Tokenizer) error {
	const sample = 256
	size := float64(sample)
	path := ""
	grow := func(at string, factor, added float64) {
		if size = size*max(factor, 1) + added; size > sample*maxGrowth && path == "" {
			path = at
		}
	}
	for _, n := range t.Normalizers {
		switch n.Type {
		case "Prepend":
			grow(n.Path, 1, decomposedSize(n.Content))
		case "ByteLevel":
			grow(n.Path, 2, 0)
		case "Replace":
			if n.Pattern.Regex || n.Pattern.Text == "" { // it may match between all characters
				grow(n.Path, 1+decomposedSize(n.Content), 0)
			} else {
				grow(n.Path, decomposedSize(n.Content)/float64(len(n.Pattern.Text)), 0)
			}
		case "Precompiled":
			rules, _ := readCharsmap(n.Charsmap) // Build reports a fault
			most := 1.0
			for _, r := range rules {
				most = max(most, decomposedSize(r.text)/float64(len(r.key)))
			}
			grow(n.Path, most, 0)
		}
	}
	for _, p := range t.PreTokenizers {
		if p.Type == "ByteLevel" || p.Type == "Metaspace" {
			grow(p.Path, 2, 0)
		}
	}
	if path != "" {
		return fmt.Errorf("%s: the steps up to here can make a text more than the limit of %d times as long", path, maxGrowth)
	}
	return nil
}

func decomposedSize(text string) (size float64) {
	for _, r := range text {
		if r < utf8.RuneSelf {
			size++
		} else {
			size += float64(len(string(newForm("NFKD").decompose(r))))
		}
	}
	return size
}
