package words

import (
	"iter"
	"maps"
	"slices"

	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
)

// Counts has each distinct word once, whatever the number of Counters.
type Counts struct{ shards [1 << shardBits]shard }

// Size returns the number of words, and the bytes of the long ones.
func (c *Counts) Size() (words int, bytes int64) {
	for i := range c.shards {
		words += c.shards[i].words
		bytes += int64(len(c.shards[i].bytes))
	}
	return words, bytes
}

func (c *Counts) tallies(yield func(*shard, *tally) bool) {
	for i := range c.shards {
		s := &c.shards[i]
		for j := range s.tallies {
			if s.tallies[j].count > 0 && !yield(s, &s.tallies[j]) {
				return
			}
		}
	}
}

// All yields the words in no order. Each is valid until the next.
func (c *Counts) All() iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		var scratch [16]byte
		c.tallies(func(s *shard, t *tally) bool { return yield(s.text(t, &scratch), t.count) })
	}
}

// Limit drops the rarest words if Size is past either limit, down to three quarters of both. It
// returns how many it has dropped, and their highest count.
func (c *Counts) Limit(maxWords int, maxBytes int64) (dropped int, count int64) {
	words, bytes := c.Size()
	if words <= maxWords && bytes <= maxBytes {
		return 0, 0
	}
	sizes := map[int64][2]int64{}
	for s, t := range c.tallies {
		size := sizes[t.rarity()]
		size[0]++
		if t.Hi&long != 0 {
			size[1] += int64(len(s.text(t, nil)))
		}
		sizes[t.rarity()] = size
	}
	var upTo int64
	for _, upTo = range slices.Sorted(maps.Keys(sizes)) {
		dropped += int(sizes[upTo][0])
		bytes -= sizes[upTo][1]
		if words-dropped <= maxWords/4*3 && bytes <= maxBytes/4*3 {
			break
		}
	}
	for i := range c.shards {
		c.shards[i].drop(upTo)
	}
	return dropped, upTo >> 8
}

// A Counter is one goroutine's way into Counts. Common words stay in a table of its own that fits
// the processor's cache, and the rest go to their shards in batches.
type Counter struct {
	into    *Counts
	recent  [1 << 15]recent
	batches [1 << shardBits]list
}

type recent struct {
	format.Key
	count uint32
	used  bool // since another word last wanted its place
}

const batchWords, batchBytes = 128, 8 << 10

// NewCounter returns a Counter, which must be flushed within 2³² words.
func (c *Counts) NewCounter() *Counter { return &Counter{into: c} }

// keyMasks keep a word's part of sixteen bytes, for each length.
var keyMasks = func() (masks [format.ShortBytes + 1]format.Key) {
	for n := range masks {
		masks[n] = format.Key{Lo: 1<<(8*n) - 1, Hi: 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// Add counts pieces, of which none is over MaxWord.
func (c *Counter) Add(p *stage.Pieces) {
	text := p.S
	ends := p.Ends[:len(p.Starts)]
	for i, start := range p.Starts {
		var key format.Key
		switch n := ends[i] - start; {
		case n > format.ShortBytes:
			c.addLong(text[start:ends[i]])
			continue
		case int(start)+16 <= len(text):
			bytes := text[start : start+16]
			key.Lo = format.Load64(bytes) & keyMasks[n].Lo
			key.Hi = format.Load64(bytes[8:])&keyMasks[n].Hi | uint64(n)<<56
		default:
			key = format.KeyOf(text[start:ends[i]])
		}
		switch r := &c.recent[(key.Lo*format.Mul1+key.Hi*format.Mul2)>>49]; {
		case r.Key == key:
			r.count++
			r.used = true
		case r.used:
			r.used = false
			c.addShort(key, 1)
		default:
			c.addShort(r.Key, r.count)
			r.Key = key
			r.count = 1
		}
	}
}

func (c *Counter) addShort(key format.Key, count uint32) {
	if count > 0 {
		c.send(key.Hash(0)>>(64-shardBits), tally{key, int64(count)})
	}
}

func (c *Counter) addLong(word string) {
	hash := format.Hash(word, 0)
	shard := hash >> (64 - shardBits)
	c.send(shard, tally{format.Key{Lo: hash, Hi: c.batches[shard].keep(word)}, 1})
}

func (c *Counter) send(shard uint64, t tally) {
	b := &c.batches[shard]
	if b.tallies = append(b.tallies, t); len(b.tallies) == batchWords || len(b.bytes) > batchBytes {
		c.flush(int(shard))
	}
}

func (c *Counter) flush(shard int) {
	b := &c.batches[shard]
	c.into.shards[shard].add(b)
	b.tallies, b.bytes = b.tallies[:0], b.bytes[:0]
	if cap(b.bytes) > 8*batchBytes {
		b.bytes = nil
	}
}

// Flush brings Counts up to date.
func (c *Counter) Flush() {
	for i := range c.recent {
		c.addShort(c.recent[i].Key, c.recent[i].count)
		c.recent[i].count = 0
	}
	for shard := range c.batches {
		c.flush(shard)
	}
}
