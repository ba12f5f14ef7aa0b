// Package plan makes every decision about a tokenizer: how its text is spelled, which steps
// run, and which shortcuts its vocabulary allows. The result is a working model in memory.
package plan

import (
	"maps"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/plan/decoder"
	"github.com/tokgen/tokgen/internal/compiler/plan/family"
	"github.com/tokgen/tokgen/internal/compiler/plan/model"
	"github.com/tokgen/tokgen/internal/compiler/plan/normalizer"
	"github.com/tokgen/tokgen/internal/compiler/plan/postprocessor"
	"github.com/tokgen/tokgen/internal/compiler/plan/pretokenizer"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/spread"
	"github.com/tokgen/tokgen/tables"
)

// Plan is all that the emitter needs.
type Plan struct {
	*Package
	Unit  *unit.Unit
	Spec  *spec.Tokenizer
	Model *engine.Model

	Constants []Constant
}

// CompileSource parses and plans a source.
func CompileSource(s formats.Source, small bool) (*Plan, error) {
	t, err := s.Parse()
	if err != nil {
		return nil, err
	}
	return Compile(t, small)
}

// Compile plans a tokenizer. small asks for least bytes rather than most speed.
func Compile(t *spec.Tokenizer, small bool) (*Plan, error) {
	if err := normalizer.CheckGrowth(t); err != nil {
		return nil, err
	}
	u, m := &unit.Unit{Small: small, Warnings: slices.Clone(t.Warnings)}, &engine.Model{Small: small}
	f := chooseFold(u, t)

	normalizers, err := normalizer.Build(u, f.normalizers)
	if err != nil {
		return nil, err
	}
	steps, err := pretokenizer.Build(u, f.preTokenizers, f.inPreTokenizer)
	if err != nil {
		return nil, err
	}
	m.Normalizers, m.PreTokenizers = normalizers.Stages, family.Accelerate(u, steps)
	m.AlignFirst = needsAlignment(t)

	templates, literals, err := parseChat(u, t)
	if err != nil {
		return nil, err
	}
	tokens, err := normalizeAdded(t, normalizers, f, controlTest(t, literals))
	if err != nil {
		return nil, err
	}
	controls := settleControls(t, tokens)
	m.Controls = tables.IDSet(slices.Collect(maps.Keys(controls)))

	_, atSpace := pretokenizer.Cut(steps, unit.Seam{Left: 'a', Right: ' '})
	algorithm, err := model.Build(u, &t.Model, model.Input{
		Spelling: f.spelling, ByteAlphabet: endsInByteLevel(t), ManyWords: atSpace != unit.Separated, Controls: controls,
	})
	if err != nil {
		return nil, err
	}
	m.Algorithm, m.Junctions = algorithm.Stage, algorithm.Junctions
	m.Unmerged = algorithm.Unmerged
	m.SpellsControls = algorithm.SpellsControls
	m.Lossless = algorithm.Lossless && !t.Model.Aliased() && keepsSpansAtBoundaries(t)

	if m.Post, err = postprocessor.Build(u, t); err != nil {
		return nil, err
	}
	prover := newProver(t, tokens, normalizers, steps, algorithm)
	prover.none = m.Post.Irregular
	boundaries := spread.Start(prover.proveAll)
	m.Vocabulary = addVocabulary(t, tokens, f.spelling, algorithm)
	m.Added, m.NormalizedAdded = addFinder(tokens, false, &m.Vocabulary), addFinder(tokens, true, &m.Vocabulary)
	m.Inert = len(steps) == 0 && m.NormalizedAdded.Trie == nil && !slices.ContainsFunc(f.normalizers, func(n spec.Normalizer) bool {
		return n.Type != "Replace" || n.Pattern.Regex || n.Pattern.Text == ""
	}) && len(f.normalizers) < 2
	m.Roles = roles(t, m)
	m.Stops = t.Settings.Stops
	if m.Decoder, err = decoder.Build(u, t, decoderTokens(t, &m.Vocabulary)); err != nil {
		return nil, err
	}
	m.Boundaries = addBoundaries(u, boundaries())
	if templates != nil {
		Study(u, m, &t.Settings, templates)
	}
	return &Plan{Package: Pack(u, m), Unit: u, Spec: t, Model: m, Constants: nameConstants(tokens)}, nil
}

// needsAlignment reports whether a Metaspace marks only what starts the original text, and
// some step before it may move or cut that.
func needsAlignment(t *spec.Tokenizer) bool {
	for i, p := range t.PreTokenizers {
		if p.Type == "Metaspace" && p.PrependScheme == "first" && i+len(t.Normalizers) > 0 {
			return true
		}
	}
	return false
}

// keepsSpansAtBoundaries reports whether the normalizers change a span only where they
// change the text. Precompiled can shift all the spans of a segment, and Replace can move
// some while it leaves the text as it was.
func keepsSpansAtBoundaries(t *spec.Tokenizer) bool {
	for _, n := range t.Normalizers {
		if n.Type == "Precompiled" || n.Type == "SentencePiece" || n.Type == "Replace" {
			return false
		}
	}
	return true
}
