package chats

import (
	"errors"
	"slices"

	"github.com/tokgen/tokgen/runtime/chat"
)

// applyWeights takes out of a mask each reply whose message has "weight": 0, by which OpenAI's files
// for fine-tuning say that a model is not to learn it.
func applyWeights(mask []bool, messages []chat.Message) error {
	if !slices.ContainsFunc(messages, isWeightless) {
		return nil
	}
	errDoubtful := errors.New(`a reply has "weight": 0, but with this template the mask does not show where each reply lies`)
	for _, m := range messages {
		if m.Role != "assistant" {
			continue
		}
		start := slices.Index(mask, true)
		if start < 0 {
			return errDoubtful
		}
		end := start
		for end < len(mask) && mask[end] {
			end++
		}
		if isWeightless(m) {
			clear(mask[start:end])
		}
		mask = mask[end:]
	}
	if slices.Contains(mask, true) {
		return errDoubtful
	}
	return nil
}

func isWeightless(m chat.Message) bool {
	return m.Role == "assistant" && slices.ContainsFunc(m.Members, func(member chat.Member) bool {
		if member.Name != "weight" {
			return false
		}
		weight, _ := member.Value.MarshalJSON() // one that is too large is not zero
		return string(weight) == "0" || string(weight) == "0.0"
	})
}
