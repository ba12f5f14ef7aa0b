// Command normkernels writes the normalizers' AVX2 kernels to the file that it is given.
package main

import (
	"log"
	"os"

	"github.com/tokgen/tokgen/asmgen"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: normkernels FILE")
	}
	source, err := asmgen.Sieves()
	if err == nil {
		err = os.WriteFile(os.Args[1], source, 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}
