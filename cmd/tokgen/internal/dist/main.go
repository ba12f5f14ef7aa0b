// Dist builds release archives of tokgen, and their SHA256SUMS. Run it from the module's
// root. The same source and Go version give the same bytes.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func main() {
	log.SetFlags(0)
	dir := flag.String("o", "dist", "the folder for the archives")
	platforms := flag.String("platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64", "GOOS/GOARCH pairs, joined by commas")
	flag.Parse()
	if err := release(*dir, strings.Split(*platforms, ",")); err != nil {
		log.Fatal("dist: ", err)
	}
}

func release(dir string, platforms []string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		name, data, err := archive(platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), name)
		fmt.Println(filepath.Join(dir, name))
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o666)
}

type entry struct {
	name string
	mode fs.FileMode
	data []byte
}

// stamp is the time of every entry: the earliest that a zip file can hold.
var stamp = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)

func archive(platform string) (name string, data []byte, err error) {
	goos, goarch, ok := strings.Cut(platform, "/")
	if !ok {
		return "", nil, errors.New("want GOOS/GOARCH")
	}
	program := "tokgen"
	extension, pack := ".tar.gz", packTar
	if goos == "windows" {
		program = "tokgen.exe"
		extension, pack = ".zip", packZip
	}
	binary, err := build(goos, goarch)
	if err != nil {
		return "", nil, err
	}
	entries, err := documents(goos, goarch)
	if err != nil {
		return "", nil, err
	}
	entries = append(entries, entry{program, 0o755, binary})
	var out bytes.Buffer
	err = pack(&out, entries)
	return "tokgen_" + goos + "_" + goarch + extension, out.Bytes(), err
}

func build(goos, goarch string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "tokgen-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "tokgen")
	if _, err := runGo(goos, goarch, "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/tokgen"); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

// documents returns the README, and the licence of every module in the binary.
func documents(goos, goarch string) ([]entry, error) {
	modules, err := runGo(goos, goarch, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", "./cmd/tokgen")
	if err != nil {
		return nil, err
	}
	files := map[string]string{"LICENSE": "LICENSE", "README.md": "README.md"}
	for line := range strings.Lines(modules) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		files["licenses/"+module+".txt"] = filepath.Join(dir, "LICENSE")
	}
	var entries []entry
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data, err := os.ReadFile(files[name])
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry{name, 0o644, data})
	}
	return entries, nil
}

func runGo(goos, goarch string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	return string(out), err
}

func packTar(out io.Writer, entries []entry) error {
	compressed := gzip.NewWriter(out)
	w := tar.NewWriter(compressed)
	for _, e := range entries {
		if err := w.WriteHeader(&tar.Header{Name: e.name, Mode: int64(e.mode), Size: int64(len(e.data)), ModTime: stamp}); err != nil {
			return err
		}
		if _, err := w.Write(e.data); err != nil {
			return err
		}
	}
	return errors.Join(w.Close(), compressed.Close())
}

func packZip(out io.Writer, entries []entry) error {
	w := zip.NewWriter(out)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(e.mode)
		f, err := w.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := f.Write(e.data); err != nil {
			return err
		}
	}
	return w.Close()
}
