package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// maxRead is as much as mcprun lets a plugin return.
const maxRead = 64 << 20

// scratch holds the file that was read last. Reusing it spares the collector,
// which is slow in WebAssembly.
var scratch []byte

// A tooLarge is a file that load did not read.
type tooLarge struct{ size, limit int }

func (e tooLarge) Error() string {
	return fmt.Sprintf("it has at least %s, and the limit is %s", formatSize(int64(e.size)), formatSize(int64(e.limit)))
}

// load returns a file's bytes, which last until the next load.
func load(name string, limit int) ([]byte, error) {
	if scratch == nil {
		scratch = make([]byte, 64<<10)
	}
	for {
		size, err := mcprun.ReadFile(name, scratch[:min(len(scratch), limit)])
		switch {
		case err != nil:
			return nil, err
		case size > limit:
			return nil, tooLarge{size, limit}
		case size <= len(scratch):
			return scratch[:size:size], nil
		}
		// With room to spare, or files of rising size would each leave a buffer behind.
		scratch = make([]byte, min(size+size/2, limit))
	}
}

// loadText returns a file's text, which lasts until the next load.
func loadText(name, encoding string) (string, error) {
	data, err := load(name, maxRead)
	if err != nil {
		if errors.As(err, new(tooLarge)) {
			err = fmt.Errorf("%w; read a part with head, tail, or startLine and endLine", err)
		}
		return "", err
	}
	text, _, err := decodeFile(data, encoding)
	return text, err
}

type readTextArgs struct {
	Path      string `json:"path" description:"The file: absolute, or relative to the first granted folder."`
	Head      int    `json:"head,omitempty" minimum:"0" description:"Read only this many lines from the start."`
	Tail      int    `json:"tail,omitempty" minimum:"0" description:"Read only this many lines from the end."`
	StartLine int    `json:"startLine,omitempty" minimum:"1" description:"The first line to read, counting from 1."`
	EndLine   int    `json:"endLine,omitempty" minimum:"1" description:"The last line to read."`
	Encoding  string `json:"encoding,omitempty" enum:"utf-8,utf-16le,utf-16be,windows-1250,windows-1251,windows-1252,iso-8859-1,iso-8859-2,iso-8859-15,koi8-r,macintosh" description:"Needed only for a file that is refused as not UTF-8."`
}

func readTextFile(_ context.Context, args readTextArgs) (string, error) {
	lines, err := args.lines()
	if err != nil {
		return "", err
	}
	name, err := resolve(args.Path)
	if err != nil {
		return "", err
	}
	var text string
	if lines == (lineRange{}) {
		text, err = loadText(name, args.Encoding)
	} else {
		text, err = readLines(name, lines, args.Encoding)
	}
	if err != nil {
		return "", cannot("read", name, err)
	}
	return text, nil
}

func (args readTextArgs) lines() (lineRange, error) {
	ranged := args.StartLine > 0 || args.EndLine > 0
	switch {
	case args.Head > 0 && args.Tail > 0, ranged && (args.Head > 0 || args.Tail > 0):
		return lineRange{}, errors.New("give only one of head, tail, and startLine with endLine")
	case args.EndLine > 0 && args.EndLine < args.StartLine:
		return lineRange{}, fmt.Errorf("endLine %d comes before startLine %d", args.EndLine, args.StartLine)
	}
	return lineRange{first: args.StartLine, last: max(args.Head, args.EndLine), tail: args.Tail}, nil
}

type readMultipleArgs struct {
	Paths []string `json:"paths" description:"The files: absolute, or relative to the first granted folder."`
}

func readMultipleFiles(_ context.Context, args readMultipleArgs) (mcprun.Result, error) {
	if len(args.Paths) == 0 {
		return mcprun.Result{}, errors.New("paths is empty: name at least one file")
	}
	var out strings.Builder
	failed := 0
	for i, typed := range args.Paths {
		if i > 0 {
			out.WriteString("\n---\n")
		}
		text, err := readTextFile(context.Background(), readTextArgs{Path: typed})
		if err == nil && out.Len()+len(text) > maxRead/2 {
			err = errors.New("together these files are too large; read this one by itself")
		}
		if err != nil {
			failed++
			out.WriteString(typed + ": Error - " + err.Error())
			continue
		}
		for _, part := range []string{typed, ":\n", text, "\n"} {
			out.WriteString(part)
		}
	}
	return mcprun.Result{Content: []mcprun.Content{mcprun.Text(out.String())}, IsError: failed == len(args.Paths)}, nil
}

type pathArgs struct {
	Path string `json:"path" description:"Absolute, or relative to the first granted folder."`
}
