package main

import (
	"encoding/json"
	"io"
	"net/http"
)

// complete drops the start of a plain prompt until it leaves room for the answer, and passes the
// request on.
func (g gateway) complete(w http.ResponseWriter, r *http.Request) error {
	var members map[string]json.RawMessage // so that all others pass unchanged
	if err := readJSON(r, &members); err != nil {
		return err
	}
	var prompt *string
	if json.Unmarshal(members["prompt"], &prompt) != nil || prompt == nil {
		return errNoPrompt
	}
	answer := leastRoom
	if raw, ok := members["max_tokens"]; ok && json.Unmarshal(raw, &answer) != nil {
		answer = -1 // as bad as no number
	}
	budget, err := g.budget(answer)
	if err != nil {
		return err
	}
	kept := g.tokenizer.TruncateLeft(*prompt, budget)
	reportFit(w, g.tokenizer.Count(kept), len(kept) < len(*prompt))
	members["prompt"], _ = json.Marshal(kept) // a string always marshals

	response, err := g.upstream.post(r.Context(), members)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
	if _, err := io.Copy(flushing{w}, response.Body); err != nil {
		panic(http.ErrAbortHandler) // so that half an answer does not look whole
	}
	return nil
}
