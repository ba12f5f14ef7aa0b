//go:build !linux || race

package cache

// The race detector sees only the Go heap.

func mapBlock(_, _ int) (mapping, block []byte) { return nil, nil }

func unmap([]byte) {}
