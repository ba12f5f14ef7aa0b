//go:build tokgen_sums

package main

// "go get -tool" records the checksums of what the tool imports under any build tag. This
// import makes that cover generated code too, so users need no "go mod tidy". The tag keeps
// it out of the binary.
import _ "github.com/tokgen/tokgen/runtime/tokcmd/full"
