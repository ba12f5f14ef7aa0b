package tok_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	minilm "github.com/tokgen/tokgen/generated/all_minilm_l6_v2"
	bert "github.com/tokgen/tokgen/generated/bert_base_uncased"
	"github.com/tokgen/tokgen/generated/gpt2"
	"github.com/tokgen/tokgen/runtime/tok"
)

// These are the manual's recipes.

func try(recipe func() error) {
	if err := recipe(); err != nil {
		fmt.Println(err)
	}
}

func Example_view() {
	t := bert.Tokenizer.With(tok.Options{AddSpecial: true})
	fmt.Println(t.Encode("hello"))
	// Output:
	// [101 7592 102]
}

func Example_refuse() {
	t := gpt2.Tokenizer
	prompt, errTooLong := strings.Repeat("word ", 10_000), errors.New("too long")
	try(func() error {
		if _, fits := t.CountUpTo(prompt, 8192); !fits {
			return errTooLong
		}
		return nil
	})
	// Output:
	// too long
}

func Example_budget() {
	t := gpt2.Tokenizer
	article, history := strings.Repeat(" word", 2000), "Hello, world"
	summary := t.Truncate(article, 1000)    // keeps the start
	recent := t.TruncateLeft(history, 1000) // keeps the end
	fmt.Println(len(summary), recent)
	// Output:
	// 5000 Hello, world
}

func Example_passages() {
	t, document := minilm.Tokenizer, strings.Repeat("A sentence of words. ", 40)
	index := func(passage string) {
		var row tok.Tensors
		err := t.EncodeTensors(&row, []string{passage}, nil, t.Layout())
		fmt.Println(t.Count(passage)+2 <= row.Cols, strings.HasSuffix(strings.TrimSpace(passage), "."), err)
	}
	try(func() error {
		size := cmp.Or(t.Layout().MaxLength, 256) // what the model's file cuts its inputs to
		passages, err := t.With(tok.Options{AddSpecial: true}).Passages(document, size, 32)
		if err != nil {
			return err
		}
		for _, p := range passages {
			index(document[p.Start:p.End])
		}
		return nil
	})
	// Output:
	// true true <nil>
	// true true <nil>
}

func Example_shortTexts() {
	t, queries := gpt2.Tokenizer, []string{"Hello, world", "Goodbye"}
	ids, ends := make([]tok.ID, 0, 64), make([]int, 0, 8)
	ids, ends = t.AppendEncodeEach(ids[:0], ends[:0], queries)
	fmt.Println(ids, ends)
	// Output:
	// [15496 11 995 10248 16390] [3 5]
}

func Example_memory() {
	tok.SetCacheLimit(16 << 20)
	fmt.Println(tok.SetCacheLimit(64 << 20))
	// Output:
	// 16777216
}

func Example_spans() {
	t := gpt2.Tokenizer
	text := "Hello, world"
	ids, spans := t.EncodeSpans(text)
	for i, s := range spans {
		fmt.Println(ids[i], text[s.Start:s.End])
	}
	// Output:
	// 15496 Hello
	// 11 ,
	// 995  world
}

func Example_onnx() {
	t, sentences := bert.Tokenizer, []string{"hello world", "hello"}
	run := func(inputs ...any) { fmt.Println(inputs...) }
	try(func() error {
		var batch tok.Tensors // reuse it for the next batch
		if err := t.EncodeTensors(&batch, sentences, nil, t.Layout()); err != nil {
			return err
		}
		run(batch.IDs, batch.Mask, batch.TypeIDs, batch.Rows, batch.Cols)
		return nil
	})
	// Output:
	// [101 7592 2088 102 101 7592 102 0] [1 1 1 1 1 1 1 0] [0 0 0 0 0 0 0 0] 2 4
}

func Example_stream() {
	t := gpt2.Tokenizer
	generated, w := slices.Values([]tok.ID{19526, 254, 25001, 121}), os.Stdout
	try(func() error {
		decoder := t.NewDecoder()
		var text []byte
		for id := range generated {
			var err error
			if text, err = decoder.Append(text[:0], id); err != nil {
				return err
			}
			if _, err = w.Write(text); err != nil { // whole characters only
				return err
			}
		}
		_, err := w.Write(decoder.Flush(text[:0]))
		return err
	})
	// Output:
	// 你好
}

func Example_file() {
	t := gpt2.Tokenizer
	var all []tok.ID
	file, store := strings.NewReader("Hello, world"), func(ids []tok.ID) { all = append(all, ids...) }
	try(func() error {
		for ids, err := range t.EncodeReader(file) {
			if err != nil {
				return err
			}
			store(ids) // valid until the next round
		}
		fmt.Println(all)
		return nil
	})
	// Output:
	// [15496 11 995]
}

func Example_allCores() {
	t := gpt2.Tokenizer
	documents := []string{"Hello, world", "Goodbye"}
	ids := t.EncodeBatch(documents)
	fmt.Println(ids)
	// Output:
	// [[15496 11 995] [10248 16390]]
}

func Example_bytes() {
	t := gpt2.Tokenizer
	body, ids := []byte("Hello, world"), make([]tok.ID, 0, 64)
	ids = t.AppendEncodeBytes(ids[:0], body)
	fmt.Println(ids)
	// Output:
	// [15496 11 995]
}

func Example_longChats() {
	t := gpt2.Tokenizer
	wholeConversation, ids := "Hello, world", make([]tok.ID, 0, 64)
	cache := t.NewPrefixCache(256 << 20) // once, for all handlers

	ids, reused := cache.AppendEncode(ids[:0], wholeConversation)
	fmt.Println(ids, reused)
	// Output:
	// [15496 11 995] 0
}

func Example_constrain() {
	t := gpt2.Tokenizer
	var digits []tok.ID
	for id := range t.Vocabulary() {
		text, _ := t.AppendTokenBytes(nil, id)
		if len(text) > 0 && len(bytes.Trim(text, "0123456789")) == 0 {
			digits = append(digits, id)
		}
	}
	fmt.Println(digits[:10])
	// Output:
	// [15 16 17 18 19 20 21 22 23 24]
}

func Example_tensors() {
	texts := []string{"hello world"}
	try(func() error {
		layout := bert.Tokenizer.Layout() // the file's truncation and padding
		layout.MaxLength = 512

		var t tok.Tensors // keep it: later calls reuse its memory
		if err := bert.Tokenizer.EncodeTensors(&t, texts, nil, layout); err != nil {
			return err
		}
		// The shape is t.Rows by t.Cols.
		// t.Truncated[row] says that the row's text was cut short.
		// input_ids: t.IDs, attention_mask: t.Mask, token_type_ids: t.TypeIDs
		fmt.Println(t.IDs)
		return nil
	})
	// Output:
	// [101 7592 2088 102]
}

func Example_answer() {
	questions, passages := []string{"who?"}, []string{"One two three"}
	layout, t, r, i, j := bert.Tokenizer.Layout(), tok.Tensors{}, 0, 5, 6
	try(func() error {
		layout.MaxLength, layout.Strategy = 384, tok.OnlySecond
		layout.Overflow, layout.Stride, layout.Spans = true, 128, true
		if err := bert.Tokenizer.EncodeTensors(&t, questions, passages, layout); err != nil {
			return err
		}

		// An answer from cell i to cell j of row r, where t.Sequences is 2:
		passage, spans := passages[t.Inputs[r]], t.Spans[r*t.Cols:]
		answer := passage[spans[i].Start:spans[j].End]
		fmt.Println(answer)
		return nil
	})
	// Output:
	// two three
}
