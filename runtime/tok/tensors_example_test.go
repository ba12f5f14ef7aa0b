package tok_test

import (
	"fmt"
	"log"

	bert "github.com/tokgen/tokgen/generated/bert_base_uncased"
	"github.com/tokgen/tokgen/runtime/tok"
)

func ExampleTokenizer_Layout() {
	layout := bert.Tokenizer.Layout()
	layout.MaxLength, layout.PadTo = 6, 6

	var t tok.Tensors
	if err := bert.Tokenizer.EncodeTensors(&t, []string{"hello", "this text is too long to fit"}, nil, layout); err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Rows, t.Cols)
	fmt.Println(t.IDs)
	fmt.Println(t.Mask)
	fmt.Println(t.Truncated)
	// Output:
	// 2 6
	// [101 7592 102 0 0 0 101 2023 3793 2003 2205 102]
	// [1 1 1 0 0 0 1 1 1 1 1 1]
	// [false true]
}

func ExampleTokenizer_EncodeTensors() {
	var t tok.Tensors
	err := bert.Tokenizer.EncodeTensors(&t, []string{"who?"}, []string{"hello world"}, bert.Tokenizer.Layout())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.IDs)
	fmt.Println(t.TypeIDs)
	// Output:
	// [101 2040 1029 102 7592 2088 102]
	// [0 0 0 0 1 1 1]
}

// Question answering over a passage that needs several rows.
func ExampleTokenizer_EncodeTensors_overflow() {
	question, passage := "who?", "One two three four five six seven"
	layout := bert.Tokenizer.Layout()
	layout.MaxLength, layout.Strategy = 9, tok.OnlySecond
	layout.Overflow, layout.Stride, layout.Spans = true, 1, true

	var t tok.Tensors
	if err := bert.Tokenizer.EncodeTensors(&t, []string{question}, []string{passage}, layout); err != nil {
		log.Fatal(err)
	}
	for row := range t.Rows {
		var words []string
		for cell := row * t.Cols; cell < (row+1)*t.Cols; cell++ {
			if t.Sequences[cell] == 2 {
				words = append(words, passage[t.Spans[cell].Start:t.Spans[cell].End])
			}
		}
		fmt.Println(words)
	}
	// Output:
	// [One two three four]
	// [four five six seven]
}
