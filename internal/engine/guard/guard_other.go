//go:build !unix

package guard

import "testing"

func allocate(_ testing.TB, size int) Region { return make(Region, size) }
