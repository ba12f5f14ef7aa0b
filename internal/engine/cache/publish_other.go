//go:build !amd64 || race || purego

package cache

import "sync/atomic"

func publish(p *uint64, v uint64) { atomic.StoreUint64(p, v) }
