//go:build wasip1

package main

import (
	"context"
	"fmt"
	"time"
)

// A query that reads little and still runs is most likely endless, and is not
// left to run until mcprun's own limit, which allows for large files.
const (
	baseTime    = 5 * time.Second
	timePerByte = 10 * time.Second / (1 << 20)
)

// timer times the call that is running.
var timer = &clock{Context: context.Background()}

// A clock is the context by which SQLite is interrupted. No timer could fire
// while the one thread is busy, so Err looks at the time.
type clock struct {
	context.Context
	start   time.Time
	allowed time.Duration
	fixed   bool
	checks  int
}

// reset allows some seconds or, for 0, a time that grows with what is read.
func (c *clock) reset(seconds float64) {
	c.start, c.allowed, c.fixed = time.Now(), baseTime, seconds > 0
	if c.fixed {
		c.allowed = time.Duration(seconds * float64(time.Second))
	}
}

func (c *clock) read(bytes int) error {
	const checkEvery = 64 << 10
	if !c.fixed {
		c.allowed += time.Duration(bytes) * timePerByte
	}
	if c.checks += bytes; c.checks < checkEvery {
		return nil
	}
	c.checks = 0
	return c.Err()
}

func (c *clock) Err() error {
	if time.Since(c.start) < c.allowed {
		return nil
	}
	return fmt.Errorf("the query was stopped after %v: look for a recursion with no end or a join with no condition, or pass a longer timeout", c.allowed.Round(100*time.Millisecond))
}
