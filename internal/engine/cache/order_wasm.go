package cache

// WebAssembly has one thread, and there an atomic access is a call.

func publish(p *uint64, v uint64) { *p = v }

func acquire(p *uint64) uint64 { return *p }

func claim(*uint64) bool { return true }

func readable(record []uint32) []uint32 { return record }
