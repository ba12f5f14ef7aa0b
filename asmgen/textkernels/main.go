// Command textkernels writes one of the runtime's AVX2 kernels for normalizing,
// pre-tokenizing and decoding to the file of the name that it is given.
package main

import (
	"log"
	"os"

	"github.com/tokgen/tokgen/asmgen"
)

func main() {
	kernels := map[string]func() ([]byte, error){
		"copy_amd64.s":   asmgen.CopyTokens,
		"sieve_amd64.s":  asmgen.Sieves,
		"spaces_amd64.s": asmgen.FindSpaces,
		"valid_amd64.s":  asmgen.CheckUTF8,
	}
	if len(os.Args) != 2 || kernels[os.Args[1]] == nil {
		log.Fatal("usage: textkernels copy_amd64.s|sieve_amd64.s|spaces_amd64.s|valid_amd64.s")
	}
	source, err := kernels[os.Args[1]]()
	if err == nil {
		err = os.WriteFile(os.Args[1], source, 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}
