package main

import (
	"strings"
	"testing"
)

func TestTextIsNotWrittenOverADocument(t *testing.T) {
	f := newFolder(t, "lease.DOCX", "PK\x03\x04\x00")
	f.refuses("write_file", args{"path": "lease.DOCX", "content": "new terms"}, "could not be opened")
	f.call("write_file", args{"path": "sums.xlsx", "content": "a,b"})
	f.call("write_file", args{"path": "sums.xlsx", "content": "a,b,c"})
	f.refuses("edit_file", args{"path": "lease.DOCX", "edits": []args{{"oldText": "a", "newText": "b"}}}, ".md")
	f.holds("lease.DOCX", "PK\x03\x04\x00")
	f.call("write_file", args{"path": "by hand.pdf", "content": "%PDF-1.4"})
}

func TestASearchForNamesThatFindsNothingOffersWhatIsNear(t *testing.T) {
	f := newFolder(t, "tax/Budget.PDF", "", "notes.txt", "")
	for pattern, want := range map[string]string{
		"*.pdf": "tax/Budget.PDF", "**/*.pdf": "tax/Budget.PDF", "budget": "tax/Budget.PDF", "*": "", "absent": "",
	} {
		if got := f.call("search_files", args{"path": ".", "pattern": pattern}); want == "" && strings.Contains(got, "Ignoring") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q", pattern, got)
		}
	}
}

func TestIncludeTakesAListOfGlobs(t *testing.T) {
	f := newFolder(t, "a.ts", "x", "b/c.tsx", "x", "d.js", "x")
	for _, include := range []string{"*.ts, *.tsx", "*.{ts,tsx}", "a.ts,b/*.{tsx,jsx}"} {
		f.answers("search_content", args{"path": ".", "pattern": "x", "include": include, "mode": "files"}, "2 occurrences on 2 lines in 2 of 2 files\na.ts: 1\nb/c.tsx: 1")
	}
}

func TestAFolderDoesNotMoveIntoItself(t *testing.T) {
	newFolder(t, "a/x", "").refuses("move_file", args{"source": "a", "destination": "a/b"}, "into itself")
}
