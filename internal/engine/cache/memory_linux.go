//go:build !race

package cache

import (
	"syscall"
	"unsafe"
)

const madvPopulateWrite = 23

// mapBlock maps a block for a table. A mapping goes back to the system at once, where the heap
// would hold it until a collection.
func mapBlock(size int) (mapping, block []byte) {
	mapping, err := syscall.Mmap(-1, 0, size+hugePage, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return nil, nil
	}
	// The address is only used as a number.
	block = mapping[-uintptr(unsafe.Pointer(&mapping[0]))%hugePage:][:size]
	// The lines are read at random, so each page would take two faults. Huge pages spare the
	// TLB, but in a virtual machine a fresh one can take ten times as long as its small pages.
	// In this order, the kernel swaps them in later. Both calls are only hints.
	_ = syscall.Madvise(block[:size/2], madvPopulateWrite)
	_ = syscall.Madvise(block[:size/2], syscall.MADV_HUGEPAGE)
	return mapping, block
}

func unmap(mapping []byte) {
	if mapping != nil {
		_ = syscall.Munmap(mapping)
	}
}
