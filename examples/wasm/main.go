// Wasm builds a page that shows tokens as you type, and serves it. The page is static files,
// and the text never leaves the browser.
//
//	go run .          # build into site/ and serve that
//	go run . -addr '' # only build, for any static host
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "the `address` to listen on, or nothing to only build")
	flag.Parse()
	if err := build("site"); err != nil {
		log.Fatal(err)
	}
	if *addr == "" {
		return
	}
	listener, err := net.Listen("tcp", *addr)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("open http://%s", listener.Addr())
	server := &http.Server{Handler: http.FileServer(http.Dir("site")), ReadHeaderTimeout: 5 * time.Second}
	log.Fatal(server.Serve(listener))
}

// build puts the page, the compiled tokenizer and Go's loader for it into site.
func build(site string) error {
	compile := exec.Command("go", "build", "-ldflags=-s", "-o", filepath.Join(site, "tokenize.wasm"), "./tokenize")
	compile.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if out, err := compile.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	// The loader must come from the toolchain that compiled the program.
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return fmt.Errorf("go env: %w", err)
	}
	loader := filepath.Join(strings.TrimSpace(string(goroot)), "lib", "wasm", "wasm_exec.js")
	for _, file := range []string{"page/index.html", "page/style.css", "page/page.js", loader} {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(site, filepath.Base(file)), data, 0o666); err != nil {
			return err
		}
	}
	return nil
}
