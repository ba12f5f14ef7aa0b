package hub

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tokgen/tokgen/internal/compiler/source/download"
	"github.com/tokgen/tokgen/internal/host/terminal"
	"github.com/tokgen/tokgen/internal/host/userpath"
)

// FromEnv returns a client that is set up as the Hub's own would be. It shows progress on
// log if that is a terminal.
func FromEnv(maxSize int64, log io.Writer) *Client {
	home := cmp.Or(envPath("HF_HOME"), under(cmp.Or(envPath("XDG_CACHE_HOME"), userpath.Home("~/.cache")), "huggingface"))
	c := &Client{
		Endpoint:     strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		CacheDir:     cmp.Or(envPath("HF_HUB_CACHE"), envPath("HUGGINGFACE_HUB_CACHE"), under(home, "hub")),
		Offline:      isTrue(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE"))),
		MaxSize:      maxSize,
		CheckTimeout: envSeconds("HF_HUB_ETAG_TIMEOUT"),
		StallTimeout: envSeconds("HF_HUB_DOWNLOAD_TIMEOUT"),
		Backoff:      download.Backoff,
		Log:          log,
	}
	if !isTrue(os.Getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		c.Token, c.TokenFrom = findToken(cmp.Or(envPath("HF_TOKEN_PATH"), under(home, "token")))
	}
	if terminal.Is(log) && !isTrue(os.Getenv("HF_HUB_DISABLE_PROGRESS_BARS")) {
		c.Progress = log
	}
	return c
}

func findToken(file string) (token, from string) {
	for _, name := range []string{"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"} {
		if token := strings.TrimSpace(os.Getenv(name)); token != "" {
			return token, name
		}
	}
	saved, _ := os.ReadFile(file) // most people have not logged in
	return strings.TrimSpace(string(saved)), "the file " + file
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
}

func envSeconds(name string) time.Duration {
	seconds, err := strconv.ParseInt(os.Getenv(name), 10, 32)
	if err != nil || seconds <= 0 {
		seconds = 10
	}
	return time.Duration(seconds) * time.Second
}

func envPath(name string) string { return userpath.Expand(os.Getenv(name)) }

// under joins name to dir, unless dir is unknown.
func under(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}
