package main

import (
	"errors"
	"net/http"
	"strings"

	"github.com/tokgen/tokgen/runtime/chat"
)

// A failure is an error with a status of its own. Any other error is the request's fault, as are
// chat.ErrUnsupported and a template's refusal.
type failure struct {
	status  int
	message string
}

func (f *failure) Error() string { return f.message }

// fail answers with err, in the shape of the API that r belongs to.
func fail(w http.ResponseWriter, r *http.Request, err error) {
	status := http.StatusBadRequest
	if f, ok := errors.AsType[*failure](err); ok {
		status = f.status
	}
	body := openAIError(status, err)
	if strings.HasPrefix(r.URL.Path, "/v1/messages") {
		body = anthropicError(status, err)
	}
	if w.Header().Get("Content-Type") == eventStream { // too late for a status
		writeEvent(w, body)
		return
	}
	if status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	writeJSON(w, status, body)
}

func openAIError(status int, err error) object {
	detail := object{"message": err.Error(), "type": "invalid_request_error", "param": nil, "code": nil}
	switch {
	case errors.Is(err, chat.ErrTooLong):
		detail["code"] = "context_length_exceeded"
	case status == http.StatusTooManyRequests:
		detail["type"] = "rate_limit_error"
	case status >= http.StatusInternalServerError:
		detail["type"] = "server_error"
	}
	return object{"error": detail}
}

func anthropicError(status int, err error) object {
	kind := "invalid_request_error"
	switch status {
	case http.StatusRequestEntityTooLarge:
		kind = "request_too_large"
	case http.StatusServiceUnavailable:
		kind = "overloaded_error"
	}
	return object{"type": "error", "error": object{"type": kind, "message": err.Error()}}
}
