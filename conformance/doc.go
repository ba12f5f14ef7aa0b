// Package conformance tests generated packages against answers recorded from Hugging Face
// tokenizers. It has only tests; docs/internals/testing.md describes them and the scripts that record.
package conformance
