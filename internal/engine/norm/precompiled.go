package norm

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// Precompiled is SentencePiece's character map, applied as the reference applies it.
type Precompiled struct {
	// Map has the rules for single characters. Those that can be in a short cluster with
	// the one before or, like CR, with the one after, are Contextual.
	Map       CharMap
	Graphemes chars.Table
	Rules     format.Table // the longer rules, sorted; no rule is a prefix of another
}

// Normalize implements stage.Normalizer.
func (p *Precompiled) Normalize(in stage.Text, buf *stage.Buffer, continued bool) stage.Text {
	if p.Map.spares(in) {
		return in
	}
	if in.Align != nil {
		return p.aligned(in, buf, continued)
	}
	buf.Bytes = p.rewrite(buf.Bytes[:0], in.S)
	if string(buf.Bytes) == in.S {
		return in
	}
	return buf.Text(false)
}

// rewrite appends what s becomes. s starts a cluster.
func (p *Precompiled) rewrite(out []byte, s string) []byte {
	for s != "" {
		var n int
		if out, n = p.Map.rewrite(out, s); n == len(s) {
			break
		}
		out, n = p.rewriteCluster(out, s, n)
		s = s[n:]
	}
	return out
}

// rewriteCluster goes on from where Map.rewrite stopped, at s[i], to the end of that
// character's cluster, which it returns. s starts a cluster.
func (p *Precompiled) rewriteCluster(out []byte, s string, i int) ([]byte, int) {
	table := &p.Map.Chars
	graphemes := &p.Graphemes
	long := false
	if joinedAt(graphemes, s, i) {
		// The previous character is in the cluster too, so take back its output. It is not
		// Contextual: only as Hangul can it be joined to yet another.
		entry, size := table.Before(s[:i])
		out = out[:len(out)-p.Map.sizeOf(entry, s[i-size:i])]
		i -= size
		long = joinedAt(graphemes, s, i)
	}
	end := clusterEnd(graphemes, s, i)
	if entry := p.wholeCluster(table, s[i:end]); entry != normfmt.Keep && !long {
		return p.Map.appendChar(out, entry, ""), end
	}
	for i < end {
		entry, size := table.At(s, i)
		out = p.Map.appendChar(out, entry, s[i:i+size])
		i += size
	}
	return out, end
}

// wholeCluster returns the entry that replaces all of cluster, or Keep.
func (p *Precompiled) wholeCluster(table *chars.Table, cluster string) uint32 {
	if len(cluster) >= normfmt.ShortCluster {
		return normfmt.Keep
	}
	entry, size := table.At(cluster, 0)
	if entry &^= normfmt.Contextual; entry != normfmt.Keep || size == len(cluster) {
		return entry
	}
	key := normfmt.Key(cluster)
	if record := floor(p.Rules, normfmt.RuleSize, key); record != nil {
		if rule := binary.LittleEndian.Uint64(record); (rule^key)>>(64-8*uint8(rule)) == 0 {
			return binary.LittleEndian.Uint32(record[8:])
		}
	}
	return normfmt.Keep
}

func (p *Precompiled) aligned(in stage.Text, buf *stage.Buffer, continued bool) stage.Text {
	table := &p.Map.Chars
	graphemes := &p.Graphemes
	out := slices.Grow(buf.Bytes[:0], len(in.S))
	a := ruleAligner{cursor: cursor{in: in, out: buf.Align[:0]}, started: continued && !buf.Silent}
	lags := continued && len(buf.Unused) > 0
	if lags {
		a.in = stage.Text{S: strings.Repeat("?", len(buf.Unused)) + in.S, Align: slices.Concat(buf.Unused, in.Align)}
	}
	replace := func(entry uint32, old string) {
		n := len(out)
		out = p.Map.appendChar(out, entry, old)
		a.replaced(utf8.RuneCountInString(old), out[n:])
	}
	for i := 0; i < len(in.S); {
		if a.at > len(a.in.Align) { // past a head
			out = p.rewrite(out, in.S[i:])
			break
		}
		if !lags && a.started {
			if n := p.keptASCII(in.S[i:]) - 1; n > 0 {
				a.flush()
				if lags = a.at != i; !lags {
					out = append(out, in.S[i:i+n]...)
					a.out = append(a.out, in.Spans(i, i+n)...)
					i += n
					a.at = i
				}
			}
		}
		end := clusterEnd(graphemes, in.S, i)
		if entry := p.wholeCluster(table, in.S[i:end]); entry != normfmt.Keep {
			replace(entry, in.S[i:end])
			i = end
		}
		for i < end {
			entry, size := table.At(in.S, i)
			replace(entry, in.S[i:i+size])
			i += size
		}
	}
	a.flush()
	buf.Bytes = out
	buf.Align = a.out
	buf.Unused = buf.Unused[:0]
	buf.Silent = !a.started
	for i := range a.in.S[a.at:max(a.at, len(a.in.Align))] {
		buf.Unused = append(buf.Unused, a.in.Align[a.at+i])
	}
	return buf.Text(true)
}

// keptASCII counts the ASCII characters that start s and that no rule touches. All but the
// last are clusters of their own.
func (p *Precompiled) keptASCII(s string) (n int) {
	for n < len(s) && s[n] < utf8.RuneSelf && p.Map.Chars.Get(rune(s[n])) == normfmt.Keep {
		n++
	}
	return n
}

// ruleAligner holds back the last output character, which uses up whatever is deleted
// after it. Deletions before all output are lost, which shifts every later span.
type ruleAligner struct {
	cursor
	size, uses int
	started    bool // the segment has some output
}

// replaced aligns text, which stands for count input characters.
func (a *ruleAligner) replaced(count int, text []byte) {
	for len(text) > 0 {
		a.flush()
		_, a.size = utf8.DecodeRune(text)
		a.uses = min(count, 1)
		a.started = true
		count -= a.uses
		text = text[a.size:]
	}
	a.uses += count
}

func (a *ruleAligner) flush() {
	if a.started {
		a.put(a.size, a.uses)
	}
	a.size, a.uses = 0, 0
}
