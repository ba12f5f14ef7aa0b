package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/train/internal/bpe"
	"github.com/tokgen/tokgen/train/internal/unigram"
	"github.com/tokgen/tokgen/train/internal/words"
)

// prepareNew returns what makes a new vocabulary from the counts.
func (j *job) prepareNew() (learn func() error, err error) {
	v := j.reserve()
	if j.isByteLevel() && j.Model.Type != "WordLevel" {
		err = j.checkRoom(len(v.tokens), 256)
	}
	trainer := map[string]func(*vocabulary) error{"BPE": j.bpe, "WordPiece": j.bpe, "Unigram": j.unigram, "WordLevel": j.wordLevel}[j.Model.Type]
	return func() error {
		if err := trainer(v); err != nil {
			return err
		}
		j.Model.Vocab = v.tokens
		if len(v.tokens) < j.Vocab {
			j.warnf("the corpus fills only %d of the %d tokens of -vocab", len(v.tokens), j.Vocab)
		}
		return nil
	}, cmp.Or(err, j.checkRoom(len(v.tokens), 0))
}

func (j *job) checkRoom(reserved, letters int) error {
	if reserved+letters <= j.Vocab {
		return nil
	}
	return fmt.Errorf("-vocab %d is smaller than the alphabet: the letters and the special tokens alone take %d", j.Vocab, reserved+letters)
}

// bpe also makes WordPiece's vocabulary, as the reference does.
func (j *job) bpe(v *vocabulary) error {
	m := &j.Model
	letters, texts := j.findAlphabet()
	ids := make([]uint32, len(letters))
	for i, text := range texts {
		ids[i], _ = v.add(text)
	}
	if err := j.checkRoom(len(v.tokens), 0); err != nil {
		return err
	}
	return j.merge(j.lay(letters, ids, m.Prefix != "", m.Suffix != "", math.MaxInt), v, j.Vocab-len(v.tokens))
}

// merge adds up to so many tokens to v, and their merges to the model.
func (j *job) merge(l *words.Layout, v *vocabulary, tokens int) error {
	texts := make([]string, v.next, int(v.next)+tokens)
	for _, t := range v.tokens {
		texts[t.ID] = t.Text
	}
	m := bpe.NewMerger(l, tokens, int64(j.MinFrequency))
	first := len(texts)
	for made := 0; made < tokens; made = len(texts) - first {
		if err := j.progress(int64(made), int64(tokens), func() string { return fmt.Sprintf("merging: %d of %d", made, tokens) }); err != nil {
			return err
		}
		p := m.Next()
		if p == nil {
			break
		}
		text := texts[p.Left] + strings.TrimPrefix(texts[p.Right], j.Model.Prefix)
		// A merge into an old token could set off old merges, and a new token must have a new id.
		if _, known := v.ids[text]; known && j.Extend > 0 || len(text) > maxToken {
			continue
		}
		id, isNew := v.add(text)
		if isNew {
			texts = append(texts, text)
		}
		j.Model.Merges = append(j.Model.Merges, spec.Merge{Left: p.Left, Right: p.Right, Result: id})
		m.Merge(p, id, !isNew)
	}
	return nil
}

func (j *job) unigram(v *vocabulary) error {
	letters, texts := j.findAlphabet()
	symbols := make([]uint32, len(letters))
	reserved := len(v.tokens)
	for i, text := range texts {
		if _, ok := v.ids[text]; ok {
			reserved--
		}
		symbols[i] = uint32(i)
	}
	if err := j.checkRoom(reserved, len(letters)); err != nil {
		return err
	}
	spell := func(symbols []uint32) string {
		var text strings.Builder
		for _, s := range symbols {
			text.WriteString(texts[s])
		}
		return text.String()
	}
	size := j.Vocab - reserved
	pieces, err := unigram.Train(j.lay(letters, symbols, false, false, unigram.MaxWord), unigram.Options{
		Letters: len(letters), Size: size, Least: int64(j.MinFrequency),
		Allowed: func(symbols []uint32) bool {
			_, taken := v.ids[spell(symbols)]
			return !taken
		},
		Progress: func(pieces, from int) error {
			return j.progress(int64(from-pieces), int64(from-size), func() string { return fmt.Sprintf("pruning: %d pieces", pieces) })
		},
	})
	var tokens []spec.Token
	for _, p := range pieces {
		// Every reader rounds so few digits alike.
		tokens = append(tokens, spec.Token{Text: spell(p.Letters), Score: math.Round(p.Score*1e8) / 1e8})
	}
	v.addBest(tokens, j.Vocab)
	return err
}

func (j *job) wordLevel(v *vocabulary) error {
	var tokens []spec.Token
	for word, count := range j.counts.All() {
		if text := j.spelling.Restore(word); count >= int64(j.MinFrequency) && len(text) <= maxToken {
			tokens = append(tokens, spec.Token{Text: strings.Clone(text), Score: float64(count)})
		}
	}
	v.addBest(tokens, j.Vocab)
	return nil
}

// addBest adds tokens by falling score, up to a size.
func (v *vocabulary) addBest(tokens []spec.Token, size int) {
	slices.SortFunc(tokens, func(a, b spec.Token) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.Text, b.Text))
	})
	for i := 0; i < len(tokens) && len(v.tokens) < size; i++ {
		if id, isNew := v.add(tokens[i].Text); isNew {
			v.tokens[id].Score = tokens[i].Score
		}
	}
}
