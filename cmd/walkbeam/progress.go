package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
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

// display shows a job's progress in one form. Its calls never overlap.
type display interface {
	begin(stage *progress.Stage)
	tick(stage *progress.Stage)
	notice(text string)
	end()
}

// showProgress shows a job's stages: as JSON if there is a log, as a bar on a terminal, and as
// plain lines elsewhere.
func showProgress(ctx context.Context, out io.Writer, log *slog.Logger) (_ context.Context, stop func()) {
	d, interval := display(lines{out}), lineInterval
	if log != nil {
		d = records{log}
	} else if f, ok := out.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		width, _, _ := term.GetSize(int(f.Fd()))
		d, interval = bar{out, cmp.Or(max(width, 0), 80)}, barInterval
	}
	var current *progress.Stage
	var mu sync.Mutex
	inTurn := func(do func()) {
		mu.Lock()
		defer mu.Unlock()
		do()
	}
	var timer *time.Timer
	inTurn(func() {
		timer = time.AfterFunc(interval, func() {
			inTurn(func() {
				if current != nil {
					d.tick(current)
					timer.Reset(interval)
				}
			})
		})
	})
	tracker := &progress.Tracker{
		OnNotice: func(text string) { inTurn(func() { d.notice(text) }) },
		OnStage: func(stage *progress.Stage) {
			inTurn(func() {
				current = stage
				d.begin(stage)
				timer.Reset(interval)
			})
		},
	}
	return progress.With(ctx, tracker), func() {
		inTurn(func() {
			current = nil
			d.end()
		})
	}
}

type lines struct{ out io.Writer }

func (l lines) begin(stage *progress.Stage) { fmt.Fprintln(l.out, stage.Name) }
func (l lines) notice(text string)          { fmt.Fprintln(l.out, "Note:", text) }
func (lines) end()                          {}

func (l lines) tick(stage *progress.Stage) {
	_, figures := measure(stage, time.Since(stage.Started))
	fmt.Fprintf(l.out, "%s: %s\n", stage.Name, figures)
}

type records struct{ log *slog.Logger }

func (r records) begin(stage *progress.Stage) { r.log.Info("stage", "stage", stage.Name) }
func (r records) notice(text string)          { r.log.Warn(text) }
func (records) end()                          {}

func (r records) tick(stage *progress.Stage) {
	r.log.Info("progress", "stage", stage.Name, "done", stage.Done.Load(), "total", stage.Total, "unit", stage.Unit)
}

type bar struct {
	out   io.Writer
	width int
}

const clearLine = "\r\x1b[K"

func (bar) begin(*progress.Stage) {}
func (b bar) notice(text string)  { fmt.Fprintln(b.out, clearLine+"Note:", text) }
func (b bar) end()                { fmt.Fprint(b.out, clearLine) }

func (b bar) tick(stage *progress.Stage) {
	share, figures := measure(stage, time.Since(stage.Started))
	text := stage.Name + " "
	if cells := min(30, b.width-len(text)-45); stage.Total > 0 && cells > 0 {
		full := int(share * float64(cells))
		text += strings.Repeat("█", full) + strings.Repeat("░", cells-full) + " "
	}
	line := []rune(text + figures)
	fmt.Fprint(b.out, clearLine, string(line[:min(len(line), b.width-1)]))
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
