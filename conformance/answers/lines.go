package answers

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// ReadLines returns the values in a JSON Lines file, of which there is at least one.
func ReadLines[T any](path string) ([]T, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	var values []T
	for line := range bytes.Lines(data) {
		var v T
		if err := json.Unmarshal(line, &v); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(values)+1, err)
		}
		values = append(values, v)
	}
	if len(values) == 0 {
		return nil, fmt.Errorf("%s: no cases", path)
	}
	return values, nil
}
