package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/walkbeam/walkbeam/internal/progress"
)

// How often progress is shown: a bar redraws, but each plain line stays in someone's log.
const (
	barInterval  = 100 * time.Millisecond
	lineInterval = 10 * time.Second
)

// display shows a job's stages: as a bar on a terminal, and as plain lines elsewhere.
type display struct {
	out   io.Writer
	width int // Of the terminal, or zero.

	mu    sync.Mutex
	stage *progress.Stage
}

func showProgress(ctx context.Context, out io.Writer) (_ context.Context, stop func()) {
	d, interval := &display{out: out}, lineInterval
	if f, ok := out.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		d.width, _, _ = term.GetSize(int(f.Fd()))
		if interval = barInterval; d.width <= 0 {
			d.width = 80
		}
	}
	ticker, done := time.NewTicker(interval), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				d.tick()
			case <-done:
				return
			}
		}
	}()
	return progress.With(ctx, &progress.Tracker{OnStage: d.begin, OnNotice: d.notice}), func() {
		ticker.Stop()
		close(done)
		d.begin(nil)
	}
}

func (d *display) begin(next *progress.Stage) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stage = next; next == nil {
		d.write("", "")
	} else if d.width == 0 {
		d.write(next.Name, "\n")
	}
}

func (d *display) notice(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.write("Note: "+text, "\n")
}

func (d *display) tick() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stage == nil {
		return
	}
	share, figures := measure(d.stage, time.Since(d.stage.Started))
	if d.width == 0 {
		d.write(d.stage.Name+": "+figures, "\n")
		return
	}
	text := d.stage.Name + " "
	if cells := min(30, d.width-len(text)-45); d.stage.Total > 0 && cells > 0 {
		full := int(share * float64(cells))
		text += strings.Repeat("█", full) + strings.Repeat("░", cells-full) + " "
	}
	line := []rune(text + figures)
	d.write(string(line[:min(len(line), d.width-1)]), "")
}

// write replaces the bar, if there is one.
func (d *display) write(text, end string) {
	if d.width > 0 {
		text = "\r\x1b[K" + text
	}
	fmt.Fprint(d.out, text, end)
}

// measure returns the share of a stage that is done, and its figures as text.
func measure(stage *progress.Stage, elapsed time.Duration) (share float64, figures string) {
	done := float64(stage.Done.Load())
	if done == 0 {
		return 0, elapsed.Round(time.Second).String()
	}
	rate := done / elapsed.Seconds()
	figures = strings.ReplaceAll(humanize.SIWithDigits(rate, 1, ""), " ", "") + " " + stage.Unit + "/s"
	if stage.Total == 0 {
		return 0, figures
	}
	share = min(1, done/float64(stage.Total))
	left := time.Duration(float64(elapsed) * (1 - share) / share)
	return share, fmt.Sprintf("%3.0f%%, %s, %s left", 100*share, figures, left.Round(time.Second))
}
