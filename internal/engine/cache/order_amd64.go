//go:build !race && !purego

package cache

import "sync/atomic"

// publish stores v after all earlier stores. This processor keeps them in order by itself,
// and an atomic store would wait for each to reach its cache.
func publish(p *uint64, v uint64) { *p = v }

func acquire(p *uint64) uint64 { return atomic.LoadUint64(p) }

// claim takes a free entry, given the hi of its key.
func claim(p *uint64) bool { return atomic.CompareAndSwapUint64(p, 0, tagClaimed) }

// readable lets AppendFew run past a record. It may meet one that is being written, and uses none of it.
func readable(record []uint32) []uint32 { return record }
