package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
)

// An upstream is a model server. It gets none of a client's headers, and what it says of its own
// faults goes to the log alone.
type upstream struct {
	url string // of its completions
	key string
}

func newUpstream(base, key string) (*upstream, error) {
	u, err := url.Parse(base)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" {
		return nil, fmt.Errorf("%q is not an http:// or https:// URL", base)
	}
	return &upstream{url: u.JoinPath("v1/completions").String(), key: key}, nil
}

// post asks for a completion. The server stops writing when ctx ends or the body is closed.
func (u *upstream) post(ctx context.Context, members any) (*http.Response, error) {
	body, err := json.Marshal(members)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, u.url, bytes.NewReader(body))
	if err != nil {
		return nil, upstreamFault(ctx, err)
	}
	// llama.cpp offers to keep a stream's connection and then closes it, which would fail the next request.
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	if u.key != "" {
		request.Header.Set("Authorization", "Bearer "+u.key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, upstreamFault(ctx, err)
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		return nil, refusal(response)
	}
	return response, nil
}

// refusal keeps a status that the client can act on.
func refusal(response *http.Response) error {
	reason, _ := io.ReadAll(io.LimitReader(response.Body, 1024))
	log.Printf("upstream: %s: %q", response.Status, reason)
	switch response.StatusCode {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return &failure{http.StatusBadRequest, "the model server refused the request's length or parameters"}
	case http.StatusNotFound:
		return &failure{http.StatusNotFound, "the model server has no such model"}
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return &failure{response.StatusCode, "the model server is busy"}
	}
	return errUpstream
}

var errUpstream = &failure{http.StatusBadGateway, "the model server failed"}

// upstreamFault logs err, and returns what the client may know of it.
func upstreamFault(ctx context.Context, err error) error {
	if !errors.Is(ctx.Err(), context.Canceled) { // a client that leaves is no fault
		log.Printf("upstream: %v", err)
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &failure{http.StatusGatewayTimeout, "the model server took too long"}
	}
	return errUpstream
}
