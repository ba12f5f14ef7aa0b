package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/tokgen/tokgen/bench/worker"
)

const ourName = "tokgen"

// Limits on the text that a slow peer gets, so that a whole run takes minutes.
const (
	slowestLimit = 150_000   // for a few MB/s
	slowLimit    = 2_000_000 // for a few tens
)

// A contender is one implementation with one model.
type contender struct {
	name    string
	command []string // starts its worker
	limit   int      // if not 0, it gets only this many bytes of each corpus
	forks   bool     // its worker serves each request in a fork, so it can stay loaded

	loaded *process
}

// ask has a process that has encoded nothing yet do a task on the given number of cores.
func (c *contender) ask(task string, texts textSet, cores int) (worker.Result, error) {
	file, err := texts.file(c.limit)
	if err != nil {
		return worker.Result{}, err
	}
	request := worker.Request{Task: task, Texts: file, Started: float64(time.Now().UnixMicro()) / 1e6}
	stays := c.forks && task != worker.Footprint && task != worker.Batch
	if stays && c.loaded != nil {
		return c.loaded.ask(request)
	}
	p, err := start(c.command, cores)
	if err != nil {
		return worker.Result{}, err
	}
	if stays {
		c.loaded = p
	} else {
		defer p.stop()
	}
	return p.ask(request)
}

// unload ends the workers that stayed loaded.
func unload(contenders []*contender) {
	for _, c := range contenders {
		if c.loaded != nil {
			c.loaded.stop()
			c.loaded = nil
		}
	}
}

// A process is a running worker.
type process struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	results  *json.Decoder
}

func start(command []string, cores int) (*process, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(cores), "RAYON_NUM_THREADS="+strconv.Itoa(cores))
	cmd.Stderr = os.Stderr
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	results, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &process{cmd, requests, json.NewDecoder(results)}, startPinned(cmd, cores)
}

func (p *process) ask(request worker.Request) (result worker.Result, err error) {
	if err = json.NewEncoder(p.requests).Encode(request); err == nil {
		err = p.results.Decode(&result)
	}
	if err != nil {
		return result, fmt.Errorf("%s gave no answer to %s: %w", p.cmd, request.Task, err)
	}
	return result, nil
}

func (p *process) stop() {
	p.requests.Close()
	_ = p.cmd.Wait() // a failure has shown as a missing answer
}
