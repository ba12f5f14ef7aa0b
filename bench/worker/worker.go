// Package worker is the body of a process that takes one measurement of one tokenizer.
//
// It reads a Request from standard input and writes a Result to standard output, each as a
// line of JSON. peer.py does the same for Python peers.
package worker

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"log"
	"os"
	"runtime"
	"strings"
	"time"
)

// Separator ends each text in a file of texts. It is no part of valid UTF-8.
const Separator = "\xff"

// The tasks, which also name their figures unless a comment lists others. Speeds are MB/s of text.
const (
	Check     = "check"     // no figures, but Sums
	Passes    = "passes"    // Unseen, Replay and Decode
	Unseen    = "unseen"    // the first pass of a process
	Warm      = "warm"      // Steady, Short and Grouped, of a Long
	Batch     = "batch"     // BatchOn: a Long's timed documents, on all cores
	Spans     = "spans"     // Unseen, then Spans and SpansRSS, of one long text
	Crowd     = "crowd"     // megabytes at the peak, beyond the blobs and the text
	Footprint = "footprint" // First and RSS
	Stages    = "stages"    // nanoseconds a byte for each stage
	Stores    = "stores"    // Lost and Serial, in a crowd

	// Profile and a regime's name make a task: Stages, and the cache's counts.
	Profile = "profile-"
)

// The other figures.
const (
	Steady  = "steady"  // unseen documents in a warm process
	Short   = "short"   // unseen short texts in a warm process, a call for each
	Grouped = "grouped" // others like them, many to a call
	Replay  = "replay"
	Decode  = "decode"
	First   = "first" // milliseconds from the start of the process to its first token
	RSS     = "rss"   // peak resident megabytes

	SpansRSS = "spans-rss" // what the peak rose by, less the result

	Lost   = "lost"   // the percentage of stores that found no place
	Serial = "serial" // the percentage of processor time that went to mapping tables
)

const decodeDocuments = 100

// A Request names a task and the file of texts to do it on.
type Request struct {
	Task    string
	Texts   string
	Started float64 // when the process was started, in Unix seconds
}

// A Figure is one measured value.
type Figure struct {
	Name  string
	Value float64
}

// A Result answers a Request.
type Result struct {
	Figures []Figure
	Sums    []uint32 // CRC-32 of each text's ids as little-endian uint32
	Refusal string   // why the peer cannot load the tokenizer
	Error   string   // why this task failed
}

// A Tokenizer is the calls to measure. Each result need only last until the next call.
type Tokenizer[ID int | uint | uint32] struct {
	Encode         func(text string) []ID
	Decode         func(ids []ID)
	Grouped, Batch func(texts []string)
	// Others are the tasks that only some workers have, by name.
	Others map[string]func(texts []string) []Figure
}

// Serve answers one request.
func Serve[ID int | uint | uint32](t Tokenizer[ID]) {
	var request Request
	if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil {
		log.Fatal(err)
	}
	result, err := t.measure(request)
	if err != nil {
		result.Error = err.Error()
	}
	if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
		log.Fatal(err)
	}
}

func (t Tokenizer[ID]) measure(request Request) (Result, error) {
	if request.Task == Footprint {
		return t.footprint(request)
	}
	data, err := os.ReadFile(request.Texts)
	if err != nil {
		return Result{}, err
	}
	texts := strings.Split(strings.TrimSuffix(string(data), Separator), Separator)
	runtime.GC() // so that no collection of the input runs on the clock

	if task := t.Others[request.Task]; task != nil {
		return Result{Figures: task(texts)}, nil
	}
	switch request.Task {
	case Check:
		return Result{Sums: t.sums(texts)}, nil
	case Warm:
		return Result{Figures: t.warm(SplitLong(texts))}, nil
	case Batch:
		return Result{Figures: []Figure{t.batch(SplitLong(texts))}}, nil
	case Passes:
		return Result{Figures: []Figure{t.pass(Unseen, texts), t.pass(Replay, texts), t.decode(texts)}}, nil
	default:
		return Result{Figures: []Figure{t.pass(request.Task, texts)}}, nil
	}
}

func (t Tokenizer[ID]) sums(texts []string) []uint32 {
	sums := make([]uint32, len(texts))
	var data []byte
	for i, text := range texts {
		data = data[:0]
		for _, id := range t.Encode(text) {
			data = binary.LittleEndian.AppendUint32(data, uint32(id))
		}
		sums[i] = crc32.ChecksumIEEE(data)
	}
	return sums
}

func (t Tokenizer[ID]) pass(name string, texts []string) Figure {
	return Speed(name, texts, func() {
		for _, text := range texts {
			t.Encode(text)
		}
	})
}

// decode times the second of two passes.
func (t Tokenizer[ID]) decode(texts []string) Figure {
	texts = texts[:min(len(texts), decodeDocuments)]
	rows := make([][]ID, len(texts))
	for i, text := range texts {
		rows[i] = append(rows[i], t.Encode(text)...)
	}
	pass := func() {
		for _, ids := range rows {
			t.Decode(ids)
		}
	}
	pass()
	return Speed(Decode, texts, pass)
}

// footprint reads one text at a time, so that the corpus is not what is weighed.
func (t Tokenizer[ID]) footprint(request Request) (Result, error) {
	t.Encode("Hello")
	first := float64(time.Now().UnixMicro())/1e3 - request.Started*1e3

	file, err := os.Open(request.Texts)
	if err != nil {
		return Result{}, err
	}
	defer file.Close()
	for reader := bufio.NewReader(file); ; {
		text, err := reader.ReadString(Separator[0])
		if err != nil {
			break
		}
		t.Encode(strings.TrimSuffix(text, Separator))
	}
	return Result{Figures: []Figure{{First, first}, {RSS, Memory("VmHWM")}}}, nil
}

// Memory returns a line of /proc/self/status in megabytes. getrusage would also count the
// parent's memory at the time of the fork.
func Memory(name string) float64 {
	status, err := os.ReadFile("/proc/self/status")
	_, line, _ := strings.Cut(string(status), name+":")
	var kibibytes float64
	if _, scanErr := fmt.Sscan(line, &kibibytes); scanErr != nil {
		log.Fatal("measuring memory needs Linux: ", cmp.Or(err, scanErr))
	}
	return kibibytes * 1024 / 1e6
}

// Size returns the number of bytes in texts.
func Size(texts []string) float64 {
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	return float64(size)
}

// Speed times run, which works through texts.
func Speed(name string, texts []string, run func()) Figure {
	start := time.Now()
	run()
	seconds := time.Since(start).Seconds()
	return Figure{name, Size(texts) / 1e6 / seconds}
}
