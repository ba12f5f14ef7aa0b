// Package ours makes a worker of a generated package. It uses only the released API, so that
// it also builds against an earlier commit.
package ours

import (
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tokgen/tokgen/bench/worker"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Tasks are a worker's own tasks, by name.
type Tasks = map[string]func(texts []string) []worker.Figure

const groupTexts = 80

// Serve answers one request. Unlike the peers, t gets no call before the clock starts.
func Serve(t *tok.Tokenizer, more Tasks) {
	var ids []tok.ID
	var ends []int
	var decoded []byte
	others := Tasks{worker.Spans: func(texts []string) []worker.Figure { return spans(t, strings.Join(texts, "")) }}
	maps.Copy(others, more)
	worker.Serve(worker.Tokenizer[tok.ID]{
		Encode: func(text string) []tok.ID {
			ids = t.AppendEncode(ids[:0], text)
			return ids
		},
		Decode: func(ids []tok.ID) {
			decoded, _ = t.AppendDecode(decoded[:0], ids) // ids from Encode are known
		},
		Grouped: func(texts []string) {
			each, ok := any(t).(interface {
				AppendEncodeEach([]tok.ID, []int, []string) ([]tok.ID, []int)
			})
			if !ok {
				t.EncodeBatch(texts)
				return
			}
			for group := range slices.Chunk(texts, groupTexts) {
				ids, ends = each.AppendEncodeEach(ids[:0], ends[:0], group)
			}
		},
		Batch:  func(texts []string) { t.EncodeBatch(texts) },
		Others: others,
	})
}

func spans(t *tok.Tokenizer, text string) []worker.Figure {
	const resultBytes = 4 + 16 // for each token
	texts, count := []string{text}, 0
	t.Count(text)
	plain := worker.Speed(worker.Unseen, texts, func() { count = len(t.Encode(text)) })
	debug.FreeOSMemory()
	before := worker.Memory("VmRSS")
	spanned := worker.Speed(worker.Spans, texts, func() { t.EncodeSpans(text) })
	return []worker.Figure{plain, spanned, {Name: worker.SpansRSS, Value: max(worker.Memory("VmHWM")-before-resultBytes*float64(count)/1e6, 0)}}
}

// Crowd has 64 goroutines share the texts, and encode each with every tokenizer.
func Crowd(texts []string, all ...*tok.Tokenizer) {
	var next atomic.Int64
	var crowd sync.WaitGroup
	for range 64 {
		crowd.Go(func() {
			var ids []tok.ID
			for i := next.Add(1) - 1; i < int64(len(texts)); i = next.Add(1) - 1 {
				for _, t := range all {
					ids = t.AppendEncode(ids[:0], texts[i])
				}
			}
		})
	}
	crowd.Wait()
}

// ServeCrowd answers a Crowd request.
func ServeCrowd(all ...*tok.Tokenizer) {
	Serve(all[0], Tasks{worker.Crowd: func(texts []string) []worker.Figure {
		debug.FreeOSMemory()
		before := worker.Memory("RssAnon")
		Crowd(texts, all...)
		return []worker.Figure{{Name: worker.Crowd, Value: worker.Memory("VmHWM") - worker.Memory("RssFile") - before}}
	}})
}
