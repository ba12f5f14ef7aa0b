package main

import (
	"context"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var screenshot = flag.String("screenshot", "", "save a picture of the page in this PNG `file`")

func TestPage(t *testing.T) {
	p := startBrowser(t)
	site := t.TempDir()
	require.NoError(t, build(site))
	server := httptest.NewServer(http.FileServer(http.Dir(site)))
	defer server.Close()

	p.open(server.URL)
	p.choose("chat")
	assert.Equal(t, []string{"1", "2", "1", "2", "1"}, run(p, chromedp.Evaluate[[]string](`[...document.querySelectorAll(".control")].map(s => s.title)`)))
	if *screenshot != "" {
		require.NoError(t, os.WriteFile(*screenshot, run(p, chromedp.FullScreenshot(100)), 0o666))
	}
	p.paste(`'{"messages": [1]}'`)
	assert.Contains(t, run(p, chromedp.TextContent("#tokens")), "messages[0]: want an object")
	p.choose("bert")
	p.paste(`"Hello world"`)
	assert.Equal(t, []string{"Hello=7592", "world=2088"}, p.pieces())
	p.choose("gpt2")

	// Every id below is the one that Hugging Face tokenizers gives.
	p.paste(`""`)
	assert.Equal(t, "0 tokens", p.status())
	p.press("Hello")
	assert.Equal(t, "1 token", p.status())
	p.press(", world")
	assert.Equal(t, "3 tokens", p.status())
	assert.Equal(t, []string{"Hello=15496", ",=11", " world=995"}, p.pieces())

	run(p, chromedp.Click("#show-ids"))
	assert.Equal(t, "15496 11 995", run(p, chromedp.TextContent("#tokens")))
	run(p, chromedp.Click("#show-ids"))

	for text, want := range map[string][]string{
		`"a🙂 b"`:          {"a=64", "🙂=8582 25081", " b=275"},
		`"a\nb"`:          {"a=64", "↵\n=198", "b=65"},
		`"\ufeffa"`:       {"\ufeff=171 119 123", "a=64"},
		`"<?php"`:         {"<?=47934", "php=10121"}, // as HTML, the first would be a comment
		`"<b>x</b>&amp;"`: {"<=27", "b=65", ">=29", "x=87", "</=3556", "b=65", ">=29", "&=5", "amp=696", ";=26"},
	} {
		p.paste(text)
		assert.Equal(t, want, p.pieces(), text)
	}

	p.paste(`" a".repeat(20000)`)
	assert.Equal(t, "20,000 tokens, the first 5,000 shown", p.status())
	assert.Len(t, p.pieces(), 5000)

	require.NoError(t, os.Remove(filepath.Join(site, "tokenize.wasm")))
	broken := httptest.NewServer(server.Config.Handler) // another origin, for which nothing is cached
	defer broken.Close()
	p.open(broken.URL)
	assert.Contains(t, p.status(), "did not load")
}

// page is a tab of headless Chromium.
type page struct {
	t   *testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) page {
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(findBrowser(t)),
		chromedp.WindowSize(1200, 800),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), // only the test's server
	})
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return page{t, ctx}
}

func findBrowser(t *testing.T) string {
	if path := os.Getenv("CHROMIUM"); path != "" {
		return path
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "no browser: put chromium on PATH, or its path in CHROMIUM"
	if os.Getenv("CI") != "" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

func run[T any](p page, action chromedp.Action[T]) T {
	p.t.Helper()
	result, err := chromedp.Run(p.ctx, action)
	require.NoError(p.t, err)
	return result
}

// open returns once the tokenizer has loaded or failed to. chromedp.Poll would sometimes ask
// the page before.
func (p page) open(url string) {
	run(p, chromedp.Navigate(url))
	for p.status() == "Loading…" {
		time.Sleep(10 * time.Millisecond)
	}
}

func (p page) press(keys string) { run(p, chromedp.SendKeys("#text", keys)) }

// paste replaces the text with the value of a JavaScript expression.
func (p page) paste(expression string) {
	run(p, chromedp.Evaluate[bool](`{
		const input = document.getElementById("text");
		input.value = `+expression+`;
		input.dispatchEvent(new Event("input"));
	}`))
}

func (p page) choose(model string) {
	run(p, chromedp.Evaluate[bool](`{
		const model = document.getElementById("model");
		model.value = "`+model+`";
		model.dispatchEvent(new Event("change"));
	}`))
}

func (p page) status() string {
	return run(p, chromedp.Evaluate[string](`document.getElementById("status").textContent`))
}

// pieces lists the coloured pieces as text=ids.
func (p page) pieces() []string {
	return run(p, chromedp.Evaluate[[]string](`[...document.querySelectorAll("#tokens span")].map(s => s.textContent + "=" + s.title)`))
}
