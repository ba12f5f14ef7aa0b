package cache

import (
	"syscall"
	"unsafe"
)

const madvPopulateWrite = 23

// mapHuge maps a block of table+rest bytes and asks for huge pages for it. A table is read
// at random, so small pages would cost it two faults each and a TLB miss at most look-ups.
// Memory outside the heap also does not raise the collector's target.
func mapHuge(table, rest int) (mapping, block []byte) {
	mapping, err := syscall.Mmap(-1, 0, table+rest+hugePage, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return nil, nil
	}
	// The address is only used as a number.
	block = mapping[-uintptr(unsafe.Pointer(&mapping[0]))%hugePage:][:table+rest]
	// Both are hints: the block works the same if the kernel declines them.
	_ = syscall.Madvise(block, syscall.MADV_HUGEPAGE)
	_ = syscall.Madvise(block[:table], madvPopulateWrite)
	return mapping, block
}

func unmap(mapping []byte) { _ = syscall.Munmap(mapping) }
