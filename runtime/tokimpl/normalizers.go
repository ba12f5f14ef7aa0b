package tokimpl

import (
	"github.com/tokgen/tokgen/internal/engine/norm"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// UseEdits is the Step for the normalizers that have no table.
func UseEdits(kind string, s settings) any {
	switch kind {
	case "NormSequence":
		return &norm.NormSequence{Steps: list(s.part("Steps"), step[stage.Normalizer])}
	case "Prepend":
		return &norm.Prepend{Text: s.Text("Text")}
	case "ReplaceMatches":
		return &norm.ReplaceMatches{Pattern: step[stage.Matcher](s.part("Pattern")), Content: s.Text("Content")}
	case "SpaceRuns":
		return &norm.SpaceRuns{Content: s.Text("Content")}
	case "SpellBytes":
		return &norm.SpellBytes{}
	case "TrimSpace":
		return &norm.TrimSpace{Left: s.Bool("Left"), Right: s.Bool("Right")}
	}
	return nil
}

// UseCharMaps is the Step for the normalizers that replace characters from a table.
func UseCharMaps(kind string, s settings) any {
	switch kind {
	case "CharMap":
		return readCharMap(s)
	case "LongestMatch":
		return &norm.LongestMatch{Units: s.Table("Units"), Texts: s.Table("Texts"), Keep: s.Table("Keep")}
	case "Precompiled":
		return &norm.Precompiled{Map: *readCharMap(s.part("Map")), Graphemes: s.chars("Graphemes"), Rules: s.Table("Rules")}
	}
	return nil
}

func readCharMap(s settings) *norm.CharMap {
	return &norm.CharMap{
		Sieve: s.Table("Sieve"), Chars: s.chars("Chars"), Pool: s.Table("Pool"), Narrow: s.Table("Narrow"),
		DropBad: s.Bool("DropBad"), Unfused: step[stage.Normalizer](s.part("Unfused")),
	}
}

// UseUnicodeForms is the Step for NFC, NFD, NFKC and NFKD.
func UseUnicodeForms(kind string, s settings) any {
	if kind != "UnicodeForm" {
		return nil
	}
	return &norm.UnicodeForm{Sieve: s.Table("Sieve"), Chars: s.chars("Chars"), Parts: s.Table("Parts"), Pairs: s.Table("Pairs")}
}
