package text

import (
	"context"
	"sync"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/io/table"
)

// A Parser reads a block into rows. If the last row goes on in the next block, it leaves that row
// in block.Text.
type Parser func(block *Block, rows *Rows) error

// maxBlocks bounds the blocks of one file in memory. More would only wait for the taker of the rows.
const maxBlocks = 8

// Skip moves past the lines of a sample that were read from it, so that rest comes next.
func (f *File) Skip(sample, rest Block) {
	f.held, f.linesSkipped = f.held[len(sample.Text)-len(rest.Text):], rest.Line
}

// Scan parses the rest of the file on several cores, and yields its rows in order.
//
// Each block is parsed as if a row began it, and its lines are counted from one. Both are put right
// when its turn comes: if the block before it ended inside a row, it is parsed again after that row's start.
func (f *File) Scan(columns int, newParser func() Parser, yield func(*table.Batch) error) error {
	ctx, stop := context.WithCancel(f.ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()

	count := min(2*parallel.Workers(), maxBlocks)
	idle, busy := make(chan *task, count), make(chan *task, count)
	for range count {
		idle <- &task{done: make(chan struct{}, 1)}
	}
	running.Go(func() {
		defer close(busy)
		for more := true; more; {
			select {
			case <-ctx.Done():
				return
			case t := <-idle:
				if t.parse == nil {
					t.parse, t.rows = newParser(), NewRows(columns)
				}
				t.block, t.readErr = f.nextBlock(t.text)
				t.text, more = t.block.Text, t.readErr == nil && !t.block.Last
				running.Go(t.run)
				busy <- t
			}
		}
	})

	var unfinished []byte // From the start of a row that goes on beyond its block.
	lines, tried := f.linesSkipped, 0
	for t := range busy {
		if <-t.done; t.readErr != nil {
			return shifted(t.readErr, lines+CountLines(unfinished))
		}
		if len(unfinished) > 0 {
			unfinished = append(unfinished, t.text...)
			if len(unfinished) < min(2*tried, MaxLineBytes) && !t.block.Last { // Doubling keeps the time linear.
				idle <- t
				continue
			}
			t.block = Block{Text: unfinished, Last: t.block.Last}
			t.run()
			<-t.done
		}
		for i := range t.rows.Lines {
			t.rows.Lines[i] += lines
		}
		if err := t.rows.Flush(yield); err != nil {
			return err
		}
		if t.parseErr != nil {
			return shifted(t.parseErr, lines)
		}
		lines, unfinished, tried = lines+t.block.Line, append(unfinished[:0], t.block.Text...), len(t.block.Text)
		if tried > MaxLineBytes {
			return ErrorAt(lines+1, "a quote is never closed, or the row is %w", ErrTooLong)
		}
		idle <- t
	}
	return context.Cause(f.ctx)
}

// task is one block on its way from the file to the taker of its rows.
type task struct {
	text              []byte
	block             Block
	parse             Parser
	rows              *Rows
	readErr, parseErr error
	done              chan struct{}
}

func (t *task) run() {
	t.rows.reset()
	t.parseErr = t.parse(&t.block, t.rows)
	t.done <- struct{}{}
}
