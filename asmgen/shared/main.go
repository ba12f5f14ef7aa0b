// Shared writes the kernels that all models share. It runs in its own folder.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/tokgen/tokgen/asmgen"
)

//go:generate go run .

func main() {
	files, err := asmgen.Runtime()
	for name, data := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join("..", "..", name), data, 0o666)
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}
