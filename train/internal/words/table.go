// Package words counts the distinct words of a corpus, and lays them out for a trainer.
package words

import (
	"encoding/binary"
	"sync"

	"github.com/tokgen/tokgen/internal/engine/stream"
	"github.com/tokgen/tokgen/internal/format"
)

// A tally is a word and its count. A short word is its key. For any other, Lo is its hash and Hi
// has the tag long, its length and its place among a list's bytes.
type tally struct {
	format.Key
	count int64
}

const (
	long       = 1 << 63
	lengthFrom = 35
	// MaxWord is the longest word, in bytes.
	MaxWord = 1<<(63-lengthFrom) - 1
)

// hash does not vary from run to run, since it decides between words that are equally rare.
func (t *tally) hash() uint64 {
	if t.Hi&long != 0 {
		return t.Lo
	}
	return t.Hash(0)
}

// A list is tallies and the bytes of their long words.
type list struct {
	tallies []tally
	bytes   []byte
}

// text is valid until scratch or the list is written again.
func (l *list) text(t *tally, scratch *[16]byte) string {
	if t.Hi&long != 0 {
		return stream.String(l.bytes[t.Hi&(1<<lengthFrom-1):][:t.Hi&^long>>lengthFrom])
	}
	binary.LittleEndian.PutUint64(scratch[:], t.Lo)
	binary.LittleEndian.PutUint64(scratch[8:], t.Hi)
	return stream.String(scratch[:scratch[format.ShortBytes]])
}

// keep stores a long word, and returns the Hi of its key.
func (l *list) keep(word string) uint64 {
	l.bytes = append(l.bytes, word...)
	return long | uint64(len(word))<<lengthFrom | uint64(len(l.bytes)-len(word))
}

// A shard is a hash table of the words whose hashes start alike. An empty slot has no count.
type shard struct {
	sync.Mutex
	list
	words int
	seen  int64 // keeps loads that only warm the processor's cache
}

const shardBits = 7

func (s *shard) home(hash uint64) int {
	return int(uint64(uint32(hash)) * uint64(len(s.tallies)) >> 32)
}

// add counts a batch. It touches all of its slots first, so that their waits for memory overlap.
func (s *shard) add(from *list) {
	s.Lock()
	defer s.Unlock()
	if need := s.words + len(from.tallies); need > len(s.tallies)*3/4 {
		s.resize(2 * need)
	}
	for i := range from.tallies {
		s.seen += s.tallies[s.home(from.tallies[i].hash())].count
	}
	for i := range from.tallies {
		s.put(&from.tallies[i], from)
	}
}

func (s *shard) put(t *tally, from *list) {
	for i := s.home(t.hash()); ; i++ {
		if i == len(s.tallies) {
			i = 0
		}
		switch slot := &s.tallies[i]; {
		case slot.Lo == t.Lo && (t.Hi&long == 0 && slot.Hi == t.Hi || t.Hi&slot.Hi&long != 0 && s.text(slot, nil) == from.text(t, nil)):
			slot.count += t.count
			return
		case slot.count == 0:
			*slot = *t
			s.words++
			if t.Hi&long != 0 && from != &s.list {
				slot.Hi = s.keep(from.text(t, nil))
			}
			return
		}
	}
}

func (s *shard) resize(slots int) {
	old := s.tallies
	s.tallies = make([]tally, slots)
	s.words = 0
	for i := range old {
		if old[i].count > 0 {
			s.put(&old[i], &s.list)
		}
	}
}

// rarity orders words for dropping: by count, and then as if at random.
func (t *tally) rarity() int64 { return t.count<<8 | int64(t.hash()>>32&0xFF) }

// drop removes the words up to a rarity.
func (s *shard) drop(rarity int64) {
	old := s.list
	s.list = list{tallies: make([]tally, len(old.tallies))}
	s.words = 0
	for i := range old.tallies {
		if t := &old.tallies[i]; t.count > 0 && t.rarity() > rarity {
			s.put(t, &old)
		}
	}
}
