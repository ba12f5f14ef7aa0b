package tok_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/tokgen/tokgen/generated/gpt2"
	"github.com/tokgen/tokgen/runtime/tok"
)

// By default, text that spells a special token is ordinary text.
func ExampleTokenizer_With() {
	trusted := gpt2.Tokenizer.With(tok.Options{ParseSpecial: true})
	fmt.Println(gpt2.Tokenizer.Encode("Hi<|endoftext|>"))
	fmt.Println(trusted.Encode("Hi<|endoftext|>"))
	// Output:
	// [17250 27 91 437 1659 5239 91 29]
	// [17250 50256]
}

func ExampleTokenizer_Encode() {
	fmt.Println(gpt2.Tokenizer.Encode("Hello, world"))
	// Output: [15496 11 995]
}

// A loop that reuses its slice allocates nothing.
func ExampleTokenizer_AppendEncode() {
	var ids []tok.ID
	for _, text := range []string{"Hello, world", "Goodbye"} {
		ids = gpt2.Tokenizer.AppendEncode(ids[:0], text)
		fmt.Println(ids)
	}
	// Output:
	// [15496 11 995]
	// [10248 16390]
}

func ExampleTokenizer_Count() {
	fmt.Println(gpt2.Tokenizer.Count("Tokenizers split text."))
	// Output: 5
}

func ExampleTokenizer_EncodeBytes() {
	fmt.Println(gpt2.Tokenizer.EncodeBytes([]byte("Hello, world")))
	// Output: [15496 11 995]
}

func ExampleTokenizer_AppendEncodeBytes() {
	ids := []tok.ID{gpt2.TokenEndoftext}
	fmt.Println(gpt2.Tokenizer.AppendEncodeBytes(ids, []byte("Goodbye")))
	// Output: [50256 10248 16390]
}

func ExampleTokenizer_CountBytes() {
	fmt.Println(gpt2.Tokenizer.CountBytes([]byte("Hello, world")))
	// Output: 3
}

func ExampleTokenizer_EncodeSpans() {
	text := "Tokenizers split text."
	ids, spans := gpt2.Tokenizer.EncodeSpans(text)
	for i, span := range spans {
		fmt.Printf("%d %q\n", ids[i], text[span.Start:span.End])
	}
	// Output:
	// 30642 "Token"
	// 11341 "izers"
	// 6626 " split"
	// 2420 " text"
	// 13 "."
}

func ExampleTokenizer_EncodeBatch() {
	fmt.Println(gpt2.Tokenizer.EncodeBatch([]string{"Hello, world", "Goodbye"}))
	// Output: [[15496 11 995] [10248 16390]]
}

func ExampleTokenizer_EncodeReader() {
	var all []tok.ID
	for ids, err := range gpt2.Tokenizer.EncodeReader(strings.NewReader("Hello, world")) {
		if err != nil {
			log.Fatal(err)
		}
		all = append(all, ids...)
	}
	fmt.Println(all)
	// Output: [15496 11 995]
}

func ExampleTokenizer_CountReader() {
	fmt.Println(gpt2.Tokenizer.CountReader(strings.NewReader("Hello, world")))
	// Output: 3 <nil>
}

func ExampleTokenizer_CountUpTo() {
	fmt.Println(gpt2.Tokenizer.CountUpTo("Hello, world", 100))
	_, fits := gpt2.Tokenizer.CountUpTo(strings.Repeat("Hello, world", 100_000), 100)
	fmt.Println(fits)
	// Output:
	// 3 true
	// false
}

func ExampleTokenizer_Truncate() {
	fmt.Printf("%q\n", gpt2.Tokenizer.Truncate("The quick brown fox jumps over the lazy dog.", 4))
	// Each of these characters is two tokens, and none is cut in half.
	fmt.Printf("%q\n", gpt2.Tokenizer.Truncate("你好", 3))
	// Output:
	// "The quick brown fox"
	// "你"
}

func ExampleTokenizer_TruncateLeft() {
	fmt.Printf("%q\n", gpt2.Tokenizer.TruncateLeft("The quick brown fox jumps over the lazy dog.", 4))
	// Output: " the lazy dog."
}

func ExampleTokenizer_Chunks() {
	text := "one two three four five six seven eight nine ten"
	chunks, err := gpt2.Tokenizer.Chunks(text, 4, 1)
	if err != nil {
		log.Fatal(err)
	}
	for _, chunk := range chunks {
		fmt.Printf("%q\n", text[chunk.Start:chunk.End])
	}
	// Output:
	// "one two three four"
	// " four five six seven"
	// " seven eight nine ten"
}

// A server makes one cache and shares it among its handlers.
func ExampleTokenizer_NewPrefixCache() {
	cache := gpt2.Tokenizer.NewPrefixCache(64 << 20)
	const first = "User: Hi there\nBot:"
	for _, chat := range []string{first, first + " Hello!\nUser: Bye\nBot:"} {
		ids, reused := cache.AppendEncode(nil, chat)
		fmt.Println(len(ids), "ids,", reused, "reused")
	}
	// Output:
	// 7 ids, 0 reused
	// 16 ids, 6 reused
}

// An edited history reuses what precedes the edit.
func ExamplePrefixCache_AppendEncode() {
	cache := gpt2.Tokenizer.NewPrefixCache(64 << 20)
	ids, _ := cache.AppendEncode(nil, "one two three four five six")
	fmt.Println(cache.AppendEncode(ids[:0], "one two three ten"))
	// Output: [505 734 1115 3478] 3
}

func ExampleTokenizer_Decode() {
	fmt.Println(gpt2.Tokenizer.Decode([]tok.ID{15496, 11, 995}))
	// Output: Hello, world <nil>
}

// AppendDecode gives the exact bytes, even of a token that holds part of a character.
func ExampleTokenizer_AppendDecode() {
	part, err := gpt2.Tokenizer.AppendDecode(nil, []tok.ID{19526})
	fmt.Printf("%q %v\n", part, err)
	// Output: "\xe4\xbd" <nil>
}

func ExampleTokenizer_DecodeBatch() {
	texts, err := gpt2.Tokenizer.DecodeBatch([][]tok.ID{{15496, 11, 995}, {10248, 16390}})
	fmt.Printf("%q %v\n", texts, err)
	// Output: ["Hello, world" "Goodbye"] <nil>
}

func ExampleTokenizer_NewDecoder() {
	decoder := gpt2.Tokenizer.NewDecoder()
	var text []byte
	for _, id := range []tok.ID{15496, 11, 995} {
		var err error
		if text, err = decoder.Append(text, id); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%s\n", decoder.Flush(text))
	// Output: Hello, world
}

// A character comes out with the token that completes it.
func ExampleDecoder_Append() {
	decoder := gpt2.Tokenizer.NewDecoder()
	for _, id := range []tok.ID{19526, 254, 25001, 121} {
		text, _ := decoder.Append(nil, id)
		fmt.Printf("%d %q\n", id, text)
	}
	// Output:
	// 19526 ""
	// 254 "你"
	// 25001 ""
	// 121 "好"
}

// A character that the ids leave unfinished becomes U+FFFD.
func ExampleDecoder_Flush() {
	decoder := gpt2.Tokenizer.NewDecoder()
	text, _ := decoder.Append(nil, 19526)
	fmt.Printf("%+q\n", decoder.Flush(text))
	// Output: "\ufffd"
}

func ExampleTokenizer_ID() {
	fmt.Println(gpt2.Tokenizer.ID("Ġworld"))
	// Output: 995 true
}

func ExampleTokenizer_Token() {
	fmt.Println(gpt2.Tokenizer.Token(995))
	// Output: Ġworld true
}

func ExampleTokenizer_VocabSize() {
	fmt.Println(gpt2.Tokenizer.VocabSize())
	// Output: 50257
}

// Constrained decoding starts from the tokens that a grammar allows.
func ExampleTokenizer_Vocabulary() {
	for id, token := range gpt2.Tokenizer.Vocabulary() {
		if strings.HasPrefix(token, "Ġworld") {
			fmt.Println(id, token)
		}
	}
	// Output:
	// 995 Ġworld
	// 8688 Ġworldwide
	// 11621 Ġworlds
	// 29081 Ġworldview
	// 43249 Ġworldly
}
