// Loaded is a worker that gets its model from package load. With -time it prints the seconds that
// this took, up to the first ids, and exits. With -batch it prints those of one EncodeBatch.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/tokgen/tokgen/bench/ours"
	"github.com/tokgen/tokgen/bench/worker"
	"github.com/tokgen/tokgen/load"
)

func main() {
	timed, cache := flag.Bool("time", false, ""), flag.String("cache", "", "")
	batch := flag.String("batch", "", "a file of texts")
	flag.Parse()
	start := time.Now()
	m, err := load.Open(context.Background(), flag.Arg(0), load.WithCacheDir(*cache))
	if err != nil {
		log.Fatal(err)
	}
	switch {
	case *timed:
		m.Tokenizer.Encode("Hello")
		fmt.Println(time.Since(start).Seconds())
	case *batch != "":
		data, err := os.ReadFile(*batch)
		if err != nil {
			log.Fatal(err)
		}
		texts := strings.Split(string(data), worker.Separator)
		runtime.GC()
		start = time.Now()
		m.Tokenizer.EncodeBatch(texts)
		fmt.Println(time.Since(start).Seconds())
	default:
		ours.Serve(m.Tokenizer, nil)
	}
}
