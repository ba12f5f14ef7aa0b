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
	// Lines are read at random, so small pages would cost two faults each and a TLB miss at most
	// look-ups. It is a hint: the block works the same if the kernel declines it.
	_ = syscall.Madvise(block, syscall.MADV_HUGEPAGE)
	return mapping, block
}

// populate is a hint too, and leaves what has been written as it is.
func populate(part []byte) { _ = syscall.Madvise(part, madvPopulateWrite) }

func unmap(mapping []byte) {
	if mapping != nil {
		_ = syscall.Munmap(mapping)
	}
}
