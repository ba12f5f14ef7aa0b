// Loaded is a worker that gets its model from package load. With -time it prints the seconds that
// this took, up to the first ids, and exits.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/tokgen/tokgen/bench/ours"
	"github.com/tokgen/tokgen/load"
)

func main() {
	timed, cache := flag.Bool("time", false, ""), flag.String("cache", "", "")
	flag.Parse()
	start := time.Now()
	m, err := load.Open(context.Background(), flag.Arg(0), load.WithCacheDir(*cache))
	if err != nil {
		log.Fatal(err)
	}
	if *timed {
		m.Tokenizer.Encode("Hello")
		fmt.Println(time.Since(start).Seconds())
	} else {
		ours.Serve(m.Tokenizer, nil)
	}
}
