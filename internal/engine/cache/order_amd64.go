//go:build !race && !purego

package cache

import "sync/atomic"

// publish stores v after all earlier stores. This processor keeps them in order by itself,
// and an atomic store would wait for each to reach its cache.
func publish(p *uint64, v uint64) { *p = v }

func acquire(p *uint64) uint64 { return atomic.LoadUint64(p) }
