package main

import (
	"context"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

const (
	// around is how many bytes are shown on each side of a match.
	around = 100
	// maxNotes is how many files are named as not searched in full.
	maxNotes = 30
	// maxPerPage bounds the work of counting a pattern that matches everywhere.
	maxPerPage = 100_000
	// extensions are those that a search opens. The last seven are there to be reported.
	extensions = " .pdf .docx .docm .dotx .xlsx .xlsm .xltx .pptx .pptm .ppsx .potx .odt .ott .ods .ots .odp .otp .odg .doc .xls .ppt .xlsb .rtf .pages .numbers "
	// textExtensions are those of the files that people count among their documents, and that fs searches.
	textExtensions = " .txt .md .csv .tsv .eml "
)

type searchArgs struct {
	Path    string `json:"path" description:"The folder or file to search: absolute, or relative to the first granted folder."`
	Pattern string `json:"pattern" description:"Words to find, or a regular expression in RE2 syntax. Case is ignored, and in words so are accents."`
	Limit   int    `json:"limit" default:"100" minimum:"1" maximum:"10000" description:"The most passages to show. The totals count everything."`
	From    string `json:"from,omitempty" description:"The file to start at, to go on with a search that ran out of time."`
}

// A finder adds up the matches of one call.
type finder struct {
	searchArgs
	root     string
	pattern  *regexp.Regexp
	deadline time.Time

	searched, files, matches int
	texts                    int // files of plain text, which are passed over
	passages, notes          []string
	unshown                  []string // the files and pages past the limit
	stoppedAt                string
}

func search(_ context.Context, args searchArgs) (string, error) {
	pattern, err := compilePattern(args.Pattern)
	if err != nil {
		return "", err
	}
	f := &finder{searchArgs: args, root: resolve(args.Path), pattern: pattern, deadline: time.Now().Add(workFor)}
	info, err := os.Stat(f.root)
	if err == nil && info.IsDir() {
		err = f.folder("")
	} else if err == nil {
		dir, name := path.Split(f.root)
		f.root = dir
		err = f.file(name)
	}
	if err != nil {
		return "", fmt.Errorf("cannot search %s: %s", shown(resolve(args.Path)), reason(err))
	}
	return f.report() + otherFolders(args.Path), nil
}

// otherFolders returns a line for a search of ".", which is often meant as everywhere.
func otherFolders(typed string) string {
	var others []string
	for _, folder := range mcprun.Folders() {
		if !strings.HasPrefix(folder.Path+"/", strings.TrimSuffix(mcprun.Path("."), "/")+"/") {
			others = append(others, shown(folder.Path))
		}
	}
	if path.Clean(typed) != "." || len(others) == 0 {
		return ""
	}
	return "\n\nAlso granted, and not searched: " + strings.Join(others, ", ")
}

// folder follows no link to a folder, so it cannot go in circles.
func (f *finder) folder(relative string) error {
	entries, err := mcprun.ReadDir(path.Join(f.root, relative))
	for _, entry := range entries {
		name := path.Join(relative, entry.Name)
		var failure error
		switch {
		case f.stoppedAt != "":
			return nil
		case f.isBeforeStart(name), entry.Name == ".git", entry.Name == "node_modules":
		case time.Now().After(f.deadline):
			f.stoppedAt = name
		case entry.Type.IsDir():
			failure = f.folder(name)
		case isDocument(entry.Name):
			failure = f.file(name)
		case strings.Contains(textExtensions, " "+strings.ToLower(path.Ext(name))+" "):
			f.texts++
		}
		if failure != nil {
			f.notes = append(f.notes, shown(name)+": "+reason(failure))
		}
	}
	return err
}

func (f *finder) isBeforeStart(name string) bool {
	return f.From != "" && !strings.HasPrefix(f.From, name+"/") && slices.Compare(strings.Split(name, "/"), strings.Split(f.From, "/")) < 0
}

// isDocument leaves out the lock files of Office, and the companions that macOS writes.
func isDocument(name string) bool {
	return strings.Contains(extensions, " "+strings.ToLower(path.Ext(name))+" ") && !strings.HasPrefix(name, "~$") && !strings.HasPrefix(name, "._")
}

func (f *finder) file(relative string) error {
	name := path.Join(f.root, relative)
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	before := f.matches
	var unshown []string
	e, err := eachPiece(name, info, f.deadline, func(p piece) {
		if !f.page(shown(relative), p) {
			unshown = append(unshown, p.label)
		}
	})
	if f.matches > before {
		f.files++
	}
	if len(unshown) > 0 {
		f.unshown = append(f.unshown, fmt.Sprintf("%s: %.300s", shown(relative), strings.Join(unshown, ", ")))
	}
	if err != nil {
		return err
	}
	if f.searched++; !e.complete {
		f.stoppedAt = relative
	}
	if len(e.scanned) > 0 {
		f.notes = append(f.notes, shown(relative)+": "+scannedNote(e.unit, e.scanned))
	}
	if len(e.flawed) > 0 {
		f.notes = append(f.notes, fmt.Sprintf("%s: some text cannot be read on %s %.500s.", shown(relative), e.unit, ranges(e.flawed)))
	}
	return nil
}

// page counts the matches on a page, and reports whether it could show them all.
func (f *finder) page(file string, p piece) (complete bool) {
	text, covered := norm.NFC.String(p.text), 0
	complete = true
	for _, match := range f.pattern.FindAllStringIndex(text, maxPerPage) {
		if match[0] == match[1] {
			continue
		}
		switch f.matches++; {
		case match[1] <= covered:
		case len(f.passages) == f.Limit:
			complete = false
		default:
			var passage string
			passage, covered = excerpt(text, match[0], match[1])
			f.passages = append(f.passages, file+", "+p.label+": "+passage)
		}
	}
	return complete
}

// excerpt returns a match with the text around it in its line, and where that ends.
func excerpt(text string, start, end int) (string, int) {
	from, to := max(start-around, 0), min(min(end, start+4*around)+around, len(text))
	before, after := "…", "…"
	if i := strings.LastIndexByte(text[from:start], '\n'); i >= 0 || from == 0 {
		from, before = from+i+1, ""
	}
	if i := strings.IndexByte(text[min(end, to):to], '\n'); i >= 0 {
		to, after = min(end, to)+i, ""
	} else if to == len(text) {
		after = ""
	}
	for !utf8.RuneStart(text[from]) && from < start {
		from++
	}
	for to < len(text) && !utf8.RuneStart(text[to]) {
		to++
	}
	return before + strings.Join(strings.Fields(text[from:to]), " ") + after, to
}

func (f *finder) report() string {
	lines := []string{fmt.Sprintf("%s in %d of %s.", plural(f.matches, "match"), f.files, plural(f.searched, "document"))}
	if f.stoppedAt != "" {
		lines = append(lines, fmt.Sprintf("[The search ran out of time. To go on, call documents_search again with from=%q.]", f.stoppedAt))
	}
	lines = append(lines, f.passages...)
	if f.matches == 0 && strings.Contains(strings.TrimSpace(f.Pattern), " ") {
		lines = append(lines, "The words have to stand together, in this order. To find any of several, write one|another.")
	}
	if f.texts > 0 {
		lines = append(lines, fmt.Sprintf("Passed over %s, which fs_search_content searches.", plural(f.texts, "plain text file")))
	}
	for _, list := range []struct {
		heading string
		items   []string
	}{{"More matches, which a higher limit shows:", f.unshown}, {"Not searched in full:", f.notes}} {
		if len(list.items) > 0 {
			lines = append(append(lines, "", list.heading), list.items[:min(len(list.items), maxNotes)]...)
		}
		if more := len(list.items) - maxNotes; more > 0 {
			lines = append(lines, fmt.Sprintf("and %d more", more))
		}
	}
	return strings.Join(lines, "\n")
}
