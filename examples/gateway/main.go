// Gateway is an HTTP service that counts prompts and chats, and fits them to a budget of tokens.
//
//	POST /count       {"prompt": "..."} or a chat-completions body  -> {"tokens": 3}
//	POST /trim        {"prompt": "...", "limit": 2, "keep": "end"}  -> {"prompt": "...", "tokens": 2, "trimmed": true}
//	POST /fit         a chat-completions body                       -> {"request": {...}, "tokens": 20, "dropped": 2}
//	POST /tokenize, /detokenize                  as vLLM's
//	POST /v1/completions, /v1/chat/completions   with -upstream: made to fit, then passed on
//
// It has no authentication and no TLS, so it listens on loopback unless told otherwise.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tokgen/tokgen/generated/smollm2"
	"github.com/tokgen/tokgen/runtime/tok"
)

func main() {
	// The template's tokens, such as BOS, take room too. A prompt's "<|im_end|>" counts as text;
	// add ParseSpecial if your model server parses it.
	g := gateway{tokenizer: smollm2.Tokenizer.With(tok.Options{AddSpecial: true}), chat: smollm2.Chat}
	addr := flag.String("addr", "127.0.0.1:8080", "the `address` to listen on")
	flag.Int64Var(&g.maxBody, "max-body", 4<<20, "the largest request, in `bytes`")
	flag.IntVar(&g.maxActive, "max-active", 64, "the most `requests` in progress")
	flag.IntVar(&g.window, "window", 1024, "the model's context window, in `tokens`")
	flag.Func("upstream", "the `URL` of the model server that gets completions", func(s string) (err error) {
		g.upstream, err = parseUpstream(s)
		return err
	})
	if flag.Parse(); g.maxActive < 1 {
		log.Fatal("-max-active must be at least 1")
	}

	listener, err := net.Listen("tcp", *addr)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening on http://%s", listener.Addr())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = serve(ctx, listener, g.handler())
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func parseUpstream(s string) (*url.URL, error) {
	u, err := url.Parse(s)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" {
		return nil, fmt.Errorf("%q is not an http:// or https:// URL", s)
	}
	return u, nil
}

// serve answers until ctx ends, and then lets running requests finish.
func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      completionTimeout + 10*time.Second, // room to report a time-out
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.Background(), 30*time.Second)
		defer cancel()
		return server.Shutdown(grace)
	}
}
