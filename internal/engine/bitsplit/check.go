package bitsplit

import (
	"errors"
	"slices"
	"strconv"

	"github.com/tokgen/tokgen/internal/engine/stage"
)

// samples has a character of every class that some family tells apart, at each length in
// UTF-8 that matters, and the sequences that have a rule of their own.
var samples = [...]string{
	"a", "s", "r", "e", "l", "A", "S", "E", "L", "é", "Я", "ſ", "ª", "中", "あ", "한", "𝐚", "𝐀", "𠀀", "〇", "⺀", "々",
	"\u0301", "\u3099", "\ufe0f", "1", "²", "１", "𝟏", "'", "'", "/", ".", "_", "«", "。", "・", "😀",
	" ", " ", " ", "\t", "\u00a0", "\u3000", "\n", "\n", "\r", "\x00", "\u200d", "\u3040", "\U000e0001",
	"\xff", "\xe4\xb8", "'s", "'re", "'LL", "'ſ", "\n/", " word",
}

// A Sampler makes texts that are dense in the cases that splitters get wrong. Its value is
// the state of its random numbers.
type Sampler uint64

func (r *Sampler) below(n int) int {
	*r = *r*6364136223846793005 + 1442695040888963407
	return int(*r>>33) % n
}

// Text returns a text of up to a few windows. It draws on few samples, so that they meet
// in every order, and sometimes repeats one for longer than a window.
func (r *Sampler) Text() string {
	alphabet := make([]string, 2+r.below(10))
	for i := range alphabet {
		alphabet[i] = samples[r.below(len(samples))]
	}
	var text []byte
	for size := r.below(260); len(text) < size; {
		sample := alphabet[r.below(len(alphabet))]
		count := 1
		if r.below(24) == 0 {
			count += r.below(70)
		}
		for range count {
			text = append(text, sample...)
		}
	}
	return string(text)
}

// Check compares Split with the general steps on the given texts.
func (s *BitSplitter) Check(texts ...string) error {
	var fastBuf, slowBuf stage.Buffer
	for _, text := range texts {
		if text == "" {
			continue
		}
		fast := stage.Pieces{Text: stage.Text{S: text}, Starts: []uint32{0}, Ends: []uint32{uint32(len(text))}, Tiled: true}
		slow := fast
		s.Split(&fast, &fastBuf, true)
		s.splitGeneral(&slow, &slowBuf)
		if !slices.Equal(fast.Starts, slow.Starts) || !slices.Equal(fast.Ends, slow.Ends) {
			return errors.New("the split kernel and the portable path differ on " + strconv.QuoteToASCII(text))
		}
	}
	return nil
}

// CheckAll runs Check on sampled texts for each BitSplitter among steps.
func CheckAll(steps []stage.PreTokenizer) error {
	var sampler Sampler
	texts := make([]string, 2000)
	for i := range texts {
		texts[i] = sampler.Text()
	}
	for _, step := range steps {
		if s, ok := step.(*BitSplitter); ok {
			if err := s.Check(texts...); err != nil {
				return err
			}
		}
	}
	return nil
}
