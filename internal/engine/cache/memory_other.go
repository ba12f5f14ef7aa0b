//go:build !linux

package cache

func mapHuge(_, _ int) (mapping, block []byte) { return nil, nil }

func unmap([]byte) {}
