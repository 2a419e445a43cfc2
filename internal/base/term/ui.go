package term

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// ErrNoTerminal is the answer to a question when there is nobody to ask.
var ErrNoTerminal = errors.New("there is no terminal to ask on")

// A UI is the conversation with the user: everything but a command's data.
type UI struct {
	in  io.Reader
	out io.Writer
}

// New returns a UI that reads answers from in and writes to out, normally
// standard input and standard error.
func New(in io.Reader, out io.Writer) *UI { return &UI{in: in, out: out} }

// IsTerminal reports whether stream is a file open on a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Interactive reports whether a person can see and answer a question.
func (u *UI) Interactive() bool { return IsTerminal(u.in) && IsTerminal(u.out) }

// Write writes text as it is.
func (u *UI) Write(p []byte) (int, error) { return u.out.Write(p) }

// Printf writes a message. The caller cleans what is untrusted.
func (u *UI) Printf(format string, args ...any) { _, _ = fmt.Fprintf(u.out, format, args...) }

// Warn writes one line that starts with "warning:". It cleans the text.
func (u *UI) Warn(format string, args ...any) {
	u.Printf("%s %s\n", u.Alert("warning:"), Clean(fmt.Sprintf(format, args...)))
}

// Bold emphasises s on a terminal.
func (u *UI) Bold(s string) string { return u.style("1", s) }

// Alert makes s stand out as a warning on a terminal.
func (u *UI) Alert(s string) string { return u.style("1;33", s) }

func (u *UI) style(code, s string) string {
	if !u.animated() || os.Getenv("NO_COLOR") != "" {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}

func (u *UI) animated() bool { return IsTerminal(u.out) && os.Getenv("TERM") != "dumb" }

// Confirm asks a question to which anything but yes means no.
func (u *UI) Confirm(ctx context.Context, question string) (bool, error) {
	answer, err := u.Line(ctx, question+" [y/N]")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), err
}

// Line asks for one line and returns it without surrounding spaces. The end of
// input is an empty answer.
func (u *UI) Line(ctx context.Context, prompt string) (string, error) {
	answer, err := u.ask(ctx, prompt, u.readLine)
	return strings.TrimSpace(answer), err
}

// Hidden asks for one line without showing what is typed.
func (u *UI) Hidden(ctx context.Context, prompt string) (string, error) {
	f, ok := u.in.(*os.File)
	if !ok || !u.Interactive() {
		return "", ErrNoTerminal
	}
	fd := int(f.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	// An interrupt abandons the read, which would leave echo off.
	defer func() { _ = term.Restore(fd, state) }()
	read, err := hide(f)
	if err != nil {
		return "", err
	}
	return u.ask(ctx, prompt, func() (string, error) {
		defer u.Printf("\n")
		return read()
	})
}

func (u *UI) ask(ctx context.Context, prompt string, read func() (string, error)) (string, error) {
	if !u.Interactive() {
		return "", ErrNoTerminal
	}
	u.Printf("%s ", u.Bold(Clean(prompt)))
	type answer struct {
		text string
		err  error
	}
	answered := make(chan answer, 1)
	go func() {
		text, err := read()
		answered <- answer{text, err}
	}()
	select {
	case <-ctx.Done():
		u.Printf("\n")
		return "", ctx.Err()
	case a := <-answered:
		if errors.Is(a.err, io.EOF) {
			u.Printf("\n")
			return "", nil
		}
		return a.text, a.err
	}
}

// readLine takes a byte at a time, since a buffer would swallow the answer to a
// following Hidden.
func (u *UI) readLine() (string, error) {
	var line []byte
	for b := make([]byte, 1); ; line = append(line, b[0]) {
		if _, err := io.ReadFull(u.in, b); err != nil || b[0] == '\n' {
			return string(line), err
		}
	}
}
