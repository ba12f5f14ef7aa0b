package normalizer

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/plan/matcher"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/norm"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
	"github.com/tokgen/tokgen/tables/normdata"
)

func in(text string) func(rune) bool {
	return func(r rune) bool { return strings.ContainsRune(text, r) }
}

func prependLink(text string) link {
	return link{
		name: "Prepend", stage: &norm.Prepend{Text: text}, writes: in(text), inserts: text == "",
		cut: func(dst []unit.Seam, s unit.Seam) ([]unit.Seam, bool) { return append(dst, s), true },
	}
}

// trimLink can cut after any character that stops the stripping. The right side may
// vanish, but then it does in the whole text too.
func trimLink(left, right bool) link {
	return link{
		name: "Strip", stage: &norm.TrimSpace{Left: left, Right: right}, writes: in(""),
		cut: func(dst []unit.Seam, s unit.Seam) ([]unit.Seam, bool) {
			return append(dst, s), !normfmt.IsSpace(s.Left)
		},
	}
}

func spellBytesLink() link {
	return link{
		name: "ByteLevel", stage: &norm.SpellBytes{},
		writes: func(r rune) bool {
			_, ok := format.CharByte(r)
			return ok
		},
		cut: func(dst []unit.Seam, s unit.Seam) ([]unit.Seam, bool) {
			left, right := string(s.Left), string(s.Right)
			return append(dst, unit.Seam{Left: format.ByteChar(left[len(left)-1]), Right: format.ByteChar(right[0])}), true
		},
	}
}

func lowerReplace(u *unit.Unit, pattern spec.Pattern, content string) ([]operation, error) {
	switch {
	case pattern == spec.Pattern{Text: " {2,}", Regex: true}:
		return []operation{{link: spaceRunsLink(content)}}, nil
	case pattern == spec.Pattern{Text: `\s+`, Regex: true} && content == " ":
		// Most matches are single spaces, which this way cost nothing.
		return []operation{replaceSet("spaces", normdata.Space, ' '), {link: spaceRunsLink(content)}}, nil
	}
	m, err := matcher.Build(u, pattern)
	if err != nil {
		return nil, fmt.Errorf(".pattern: %w", err)
	}
	general := replaceLink(&norm.ReplaceMatches{Pattern: m.Stage, Content: content}, content, m.Seam)
	general.inserts = pattern.Regex || pattern.Text == ""
	r, size := utf8.DecodeRuneInString(pattern.Text)
	if pattern.Regex || r == utf8.RuneError || size < len(pattern.Text) || len(content) > maxText/utf8.UTFMax {
		return []operation{{link: general}}, nil
	}
	op := replaceEach("Replace", map[rune][]rune{r: []rune(content)})
	if r >= utf8.RuneSelf { // likely rare, so a search beats a copy
		op.rule.alone = &general
	}
	return []operation{op}, nil
}

func spaceRunsLink(content string) link {
	often := func(r rune) matcher.Often {
		if r == ' ' {
			return matcher.Sometimes
		}
		return matcher.Never
	}
	return replaceLink(&norm.SpaceRuns{Content: content}, content, func(s unit.Seam) matcher.Cut {
		return matcher.Cut{Independent: s.Left != ' ' || s.Right != ' ', Ends: often(s.Left), Starts: often(s.Right)}
	})
}

func replaceLink(step stage.Normalizer, content string, analyse func(unit.Seam) matcher.Cut) link {
	first, last := edges(content)
	outcomes := func(matched matcher.Often, kept, replaced rune) []rune {
		switch matched {
		case matcher.Never:
			replaced = kept
		case matcher.Always:
			kept = replaced
		}
		return []rune{kept, replaced}
	}
	return link{
		name: "Replace", stage: step, writes: in(content),
		cut: func(dst []unit.Seam, s unit.Seam) ([]unit.Seam, bool) {
			cut := analyse(s)
			if !cut.Independent {
				return dst, false
			}
			return appendSeams(dst, outcomes(cut.Ends, s.Left, last), outcomes(cut.Starts, s.Right, first))
		},
	}
}
