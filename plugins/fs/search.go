package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"
)

const (
	// searchChunk is the most of a file that is searched at once, unless one line is longer.
	searchChunk = 4 << 20
	// maxExcerpt keeps a minified file's one line from filling the answer.
	maxExcerpt = 300
	// topFiles is how many files a count names.
	topFiles = 5
)

type searchArgs struct {
	Path           string   `json:"path" description:"The folder or file to search: absolute, or relative to the first granted folder."`
	Pattern        string   `json:"pattern" description:"A regular expression in RE2 syntax, matched within each line. \\bword\\b is a whole word, and (?i) at the start ignores case."`
	Mode           string   `json:"mode" enum:"lines,files,count" default:"lines" description:"After the totals: the matching lines, the matching files, or only the files with most matches."`
	Include        string   `json:"include,omitempty" description:"Search only files that match this glob, such as *.go or docs/**/*.md."`
	Exclude        []string `json:"excludePatterns,omitempty" description:"Globs to leave out, such as **/*.min.js. A plain name is left out at any depth."`
	IncludeIgnored bool     `json:"includeIgnored,omitempty" description:"Include .git and what .gitignore files name."`
	Limit          int      `json:"limit" default:"1000" minimum:"1" maximum:"50000" description:"The most lines or files to show. The totals always count everything."`
	Context        int      `json:"context,omitempty" minimum:"0" maximum:"100" description:"How many lines to show before and after each matching line, as grep -C does."`
}

// A search adds up the matches of one call.
type search struct {
	searchArgs
	matcher *matcher

	searched, occurrences, lines int
	shownLines                   int         // of those that match
	files                        []fileCount // those that match
	excerpts                     strings.Builder
	binary, notUTF8, failed      omissions
	longLines, documents         omissions
	reason                       error // why the first file failed
}

type fileCount struct {
	name        string
	occurrences int
}

func searchContent(_ context.Context, args searchArgs) (string, error) {
	m, err := newMatcher(args.Pattern)
	if err != nil {
		return "", err
	}
	exclude, err := anyGlob(args.Exclude, true)
	if err != nil {
		return "", err
	}
	include, err := listedGlobs(cmp.Or(args.Include, "*"))
	if err != nil {
		return "", err
	}
	root, err := resolve(args.Path)
	if err != nil {
		return "", err
	}
	s := &search{searchArgs: args, matcher: m}
	w := walk{exclude: exclude, includeIgnored: args.IncludeIgnored, visit: func(f found) bool {
		if !f.Type.IsRegular() || !include(f.relative) {
			return true
		}
		if err := s.file(f.path); err != nil {
			s.failed.add(f.relative)
			s.reason = cmp.Or(s.reason, cannot("search", shown(f.relative), err))
		}
		return true
	}}
	if err = w.run(root); errors.Is(err, syscall.ENOTDIR) {
		err = s.file(root)
	}
	if err != nil {
		return "", cannot("search", root, err)
	}
	return strings.TrimSuffix(s.report()+w.notes(), "\n"), nil
}

// A fileSearch is the part of a search that is under way in one file.
type fileSearch struct {
	*search
	name     string
	line     int // the number of lines before the text in hand, kept only while excerpts are wanted
	matched  bool
	isBinary bool
	warned   bool // that it is not UTF-8
	// lineMatched says that the text in hand starts inside a line that has been counted.
	lineMatched bool
	around      surroundings
}

func (s *search) file(name string) error {
	f := fileSearch{search: s, name: name}
	if isDocument(name) {
		s.documents.add(path.Base(name))
	}
	data, err := load(name, searchChunk)
	if err != nil {
		if errors.As(err, new(tooLarge)) {
			err = f.stream()
		}
	} else if e, undecodable := detectEncoding(data, ""); undecodable != nil {
		err = undecodable
	} else if data = data[len(e.mark):]; !e.utf16 {
		f.scan(data, false)
	} else if text, err := e.decode(data); err == nil {
		f.scan(asBytes(text), false)
	} else {
		f.scan(data, false) // it only began like UTF-16
	}
	if err == nil {
		s.searched++
	}
	return err
}

// scan searches whole lines, or a piece of one. continues says that more of the file follows.
func (f *fileSearch) scan(text []byte, continues bool) {
	if !f.matcher.ascii && !f.warned && !utf8.Valid(text) && !looksBinary(text) {
		f.warned = true
		f.notUTF8.add(path.Base(f.name))
	}
	counted, resumed := 0, f.lineMatched
	f.matcher.eachLine(text, func(hit lineHit) bool {
		// Most files have no match, so only now is it worth asking whether this is text.
		if !f.matched {
			if f.isBinary = looksBinary(text); f.isBinary {
				f.binary.add(path.Base(f.name))
				return false
			}
			f.matched = true
			f.files = append(f.files, fileCount{name: f.name})
		}
		newLine := !resumed || hit.start > 0
		if newLine && f.wantsLines() {
			f.passOver(text[counted:hit.start])
			counted = hit.start
		}
		if newLine && !f.wantsExcerpts() {
			f.around.until = 0 // a match past the limit must not pass for a line that does not match
		} else if newLine {
			f.leadIn()
			f.shownLines++
			f.excerpts.WriteString(shown(f.name) + ":" + strconv.Itoa(f.line+1) + ":" + excerpt(text[hit.start:hit.end], hit.first-hit.start) + "\n")
		}
		if f.lineMatched = true; newLine {
			f.lines++
		}
		f.occurrences += hit.occurrences
		f.files[len(f.files)-1].occurrences += hit.occurrences
		return true
	})
	f.lineMatched = f.lineMatched && continues && text[len(text)-1] != '\n'
	if f.wantsLines() && (continues || f.around.owed()) {
		f.passOver(text[counted:])
	}
}

func (s *search) wantsExcerpts() bool {
	return s.Mode == "lines" && s.lines < s.Limit && s.excerpts.Len() < maxListing
}

// excerpt returns a line, or the part of a long one around its first match.
// Bytes that are not UTF-8 are spelled out, not guessed at.
func excerpt(line []byte, match int) string {
	start := max(0, min(match-maxExcerpt/4, len(line)-maxExcerpt))
	end := min(len(line), start+maxExcerpt)
	for i := 0; i < utf8.UTFMax && start > 0 && !utf8.RuneStart(line[start]); i++ {
		start--
	}
	for i := 0; i < utf8.UTFMax && end < len(line) && !utf8.RuneStart(line[end]); i++ {
		end++
	}
	text := string(line[start:end])
	if !utf8.ValidString(text) {
		text = strconv.Quote(text) + " (not UTF-8)"
	}
	if start > 0 {
		text = "…" + text
	}
	if end < len(line) {
		text += "…"
	}
	return text
}

func (s *search) report() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s on %s in %d of %s\n",
		plural(s.occurrences, "occurrence"), plural(s.lines, "line"), len(s.files), plural(s.searched, "file"))
	files, more := s.files, ""
	switch s.Mode {
	case "lines":
		files = nil
		out.WriteString(s.excerpts.String())
		if s.lines > s.shownLines {
			more = plural(s.lines-s.shownLines, "more line") + " not shown. Raise limit, or narrow the search.\n"
		}
	case "files":
		if len(files) > s.Limit {
			files, more = files[:s.Limit], plural(len(files)-s.Limit, "more file")+" not shown. Raise limit, or narrow the search.\n"
		}
	default:
		slices.SortFunc(files, func(a, b fileCount) int {
			return cmp.Or(cmp.Compare(b.occurrences, a.occurrences), strings.Compare(a.name, b.name))
		})
		if len(files) > topFiles {
			files, more = files[:topFiles], "and "+plural(len(files)-topFiles, "more file")+"\n"
		}
	}
	for _, file := range files {
		out.WriteString(shown(file.name) + ": " + strconv.Itoa(file.occurrences) + "\n")
	}
	failed := s.failed.note("Skipped %s that could not be read as text (%s).", "file")
	if s.reason != nil {
		failed += "The first: " + s.reason.Error() + "\n"
	}
	return out.String() + more +
		s.documents.note("The text of %s (%s) is searched by documents_search, not here.", "PDF or Office file") +
		s.binary.note("Skipped %s that would match (%s).", "binary file") +
		s.notUTF8.note("Only ASCII can match in %s with text that is not UTF-8 (%s).", "file") +
		s.longLines.note("Not searched to the end: %s longer than "+formatSize(maxLine)+
			" (%s). Such a line is searched in pieces, which needs a pattern without ^, $ or a dot, and some character in the line that the pattern cannot match.", "line") +
		failed
}
