package hub

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tokgen/tokgen/internal/compiler/source/download"
	"github.com/tokgen/tokgen/internal/host/terminal"
)

// FromEnv returns a client that is set up as the Hub's own would be. It shows progress on
// log if that is a terminal.
func FromEnv(maxSize int64, log io.Writer) *Client {
	home := cmp.Or(envPath("HF_HOME"), under(cmp.Or(envPath("XDG_CACHE_HOME"), expandHome("~/.cache")), "huggingface"))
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

var variable = regexp.MustCompile(`\$(\w+|\{[^}]*\})`)

// envPath expands ~ and then variables. As in Python, one that is not set stays as it is.
func envPath(name string) string {
	return variable.ReplaceAllStringFunc(expandHome(os.Getenv(name)), func(use string) string {
		if value, set := os.LookupEnv(strings.Trim(use, "${}")); set {
			return value
		}
		return use
	})
}

// expandHome resolves a leading ~. It returns nothing for a user who has no home.
func expandHome(path string) string {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path
	}
	home, _ := os.UserHomeDir()
	return under(home, path[1:])
}

// under joins name to dir, unless dir is unknown.
func under(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}
