// Gateway is a chat front end for a model server that completes token ids, as vLLM, SGLang and
// llama.cpp do. It also counts prompts and chats, and fits them to a budget of tokens.
//
//	POST /v1/chat/completions        as OpenAI's, with -upstream
//	POST /v1/completions             with -upstream: made to fit, then passed on
//	POST /v1/messages/count_tokens   as Anthropic's
//	POST /tokenize, /detokenize      as vLLM's
//	POST /count   {"prompt": "..."} or a chat-completions body  -> {"tokens": 3}
//	POST /trim    {"prompt": "...", "limit": 2, "keep": "end"}  -> {"prompt": "...", "tokens": 2, "trimmed": true}
//	POST /fit     a chat-completions body                       -> {"request": {...}, "tokens": 20, "dropped": 2}
//
// The round trip from a request to a reply is in chat.go.
//
// It has no authentication and no TLS, so it listens on loopback unless told otherwise.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tokgen/tokgen/generated/smollm2"
	"github.com/tokgen/tokgen/load"
	"github.com/tokgen/tokgen/runtime/tok"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	var g gateway
	addr := flag.String("addr", "127.0.0.1:8080", "the `address` to listen on")
	source := flag.String("model", "", "the model's `source`: a folder, a GGUF file or hf://org/model (default SmolLM2)")
	flag.IntVar(&g.window, "window", 0, "the model's context window, in `tokens` (default 1024)")
	flag.Func("upstream", "the model server's `URL`; its key, if any, is in UPSTREAM_API_KEY", func(s string) (err error) {
		g.upstream, err = newUpstream(s, os.Getenv("UPSTREAM_API_KEY"))
		return err
	})
	flag.DurationVar(&g.timeout, "timeout", 5*time.Minute, "the longest `time` for a whole answer, streamed or not")
	flag.Int64Var(&g.maxBody, "max-body", 4<<20, "the largest request, in `bytes`")
	flag.IntVar(&g.maxActive, "max-active", 64, "the most `requests` in progress")
	flag.Parse()
	switch {
	case g.maxActive < 1 || g.maxBody < 1 || g.timeout <= 0 || g.window < 0:
		return errors.New("-max-active, -max-body, -timeout and -window must be positive")
	case *source != "" && g.upstream != nil && g.window == 0:
		return errors.New("-model with -upstream needs -window: a guess would drop turns that fit")
	}
	g.window = cmp.Or(g.window, 1024)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	model, err := openModel(ctx, *source)
	if err != nil {
		return err
	}
	// Tokens such as BOS take room in a plain prompt too. Its "<|im_end|>" counts as text; add
	// ParseSpecial if your model server parses it.
	g.tokenizer = model.Tokenizer.With(tok.Options{AddSpecial: true})
	g.chat = model.Chat

	listener, err := net.Listen("tcp", *addr)
	if err != nil {
		return err
	}
	log.Printf("serving %s on http://%s", cmp.Or(*source, "SmolLM2"), listener.Addr())
	return g.serve(ctx, listener)
}

// openModel shows both ways to a model: compiled in, or loaded at the start.
func openModel(ctx context.Context, source string) (*load.Model, error) {
	if source == "" {
		return &load.Model{Tokenizer: smollm2.Tokenizer, Chat: smollm2.Chat}, nil
	}
	model, err := load.Open(ctx, source, load.WithLog(os.Stderr))
	if err == nil && model.Chat != nil {
		err = model.Chat.Err
	}
	return model, err
}

// serve answers until ctx ends, and then lets running requests finish.
func (g gateway) serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           g.handler(),
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      g.timeout + 10*time.Second, // room to report a time-out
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
