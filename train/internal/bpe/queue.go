package bpe

import "github.com/tokgen/tokgen/internal/compiler/pairs"

// A queue is a heap of pairs by the counts that they had, which may have fallen since.
type queue []queued

type queued struct {
	count int64
	key   pairs.Key
}

func (q *queue) Len() int      { return len(*q) }
func (q *queue) Swap(i, j int) { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(v any)    { *q = append(*q, v.(queued)) }

func (q *queue) Less(i, j int) bool {
	a, b := (*q)[i], (*q)[j]
	return a.count > b.count || a.count == b.count && a.key < b.key
}

func (q *queue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}
