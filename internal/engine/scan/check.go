package scan

import (
	"errors"
	"strconv"
	"unicode/utf8"
)

// A Tier is a classifier that runs one kernel only.
type Tier struct {
	Name string
	Classifier
}

// Tiers returns a tier for each kernel that the CPU can run.
func (c *Classifier) Tiers() []Tier {
	if c.Kernels == nil {
		return nil
	}
	var tiers []Tier
	add := func(name string, k Kernel) {
		if k != nil {
			tiers = append(tiers, Tier{name, Classifier{Table: c.Table, Kernels: &Kernels{AVX2: k, AVX512: k, NEON: k}}})
		}
	}
	kernels := c.Kernels.runnable()
	add("AVX2", kernels.AVX2)
	add("AVX-512", kernels.AVX512)
	add("NEON", kernels.NEON)
	return tiers
}

// Check compares each tier with the portable code, on every code point and on short
// texts of every length with valid and invalid characters.
func (c *Classifier) Check() error {
	portable := Classifier{Table: c.Table}
	var want, got []byte
	for _, text := range checkTexts() {
		want = portable.Classify(want, text)
		for _, tier := range c.Tiers() {
			got = tier.Classify(got, text)
			if string(got) != string(want) {
				return mismatch(tier.Name, text, got, want)
			}
		}
	}
	return nil
}

func checkTexts() []string {
	var all []byte
	for r := range rune(utf8.MaxRune + 1) {
		all = utf8.AppendRune(all, r)
	}
	const sample = "It's 12 o'clock;\r\n\tthe quick brown fox jumps over the lazy dog, twice. " +
		"Ça va? Привет, 世界。かな 한글 हिन्दी 🙂 \x80\xC0\xAF\xE0\x9F\xBF\xED\xA0\x80\xE4\xB8\xF4\x90\x80\x80\xFF" +
		" And then some more plain text, enough of it to fill one whole block."
	texts := []string{string(all)}
	for i := range len(sample) + 1 {
		texts = append(texts, sample[:i], sample[i:])
	}
	return texts
}

func mismatch(tier, text string, got, want []byte) error {
	i := 0
	for got[i] == want[i] {
		i++
	}
	near := text[max(i-utf8.UTFMax, 0):min(i+utf8.UTFMax, len(text))]
	return errors.New("the " + tier + " classify kernel differs from the portable code near " + strconv.QuoteToASCII(near))
}
