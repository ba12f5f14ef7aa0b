//go:build !wasm && (!amd64 || race || purego)

package cache

import "sync/atomic"

func publish(p *uint64, v uint64) { atomic.StoreUint64(p, v) }

func acquire(p *uint64) uint64 { return atomic.LoadUint64(p) }

func claim(p *uint64) bool { return atomic.CompareAndSwapUint64(p, 0, tagClaimed) }

func readable(record []uint32) []uint32 { return record[:len(record):len(record)] }
