package files_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

// A side is one server, on a folder of its own. "@" stands for that folder.
type side struct {
	*mcp.ClientSession
	t           *testing.T
	prefix, dir string
}

func bothSides(t *testing.T) (ours, reference side) {
	needsUnix(t)
	script := filepath.Join(testkit.NodeModule(t, "@modelcontextprotocol/server-filesystem"), "dist", "index.js")
	h := testkit.NewHome(t)
	for _, dir := range []string{h.Work, h.User} {
		for name, text := range map[string]string{
			"a.txt": "one\ntwo\nthree\n", "Bare.txt": "one\ntwo\nthree", "empty": "", "é ü.md": "naïve 日本語 😀\n", ".hidden": "h",
			"big.log": strings.Repeat("0123456789\n", 300), "pic.PNG": "\x89PNG\x00\xff", "song.mp3": "ID3\x00", "data.bin": "\x00\xfe",
			"src/main.go": "func main() {\n\tif a {\n\t\tb()\n\t}\n}\n", "src/deep/util.go": "x", "src/deep/note.txt": "x", "lib/deep/x.js": "x",
			"long.txt": strings.Repeat("same\n", 9) + "first\n" + strings.Repeat("same\n", 20) + "last\n",
			"odd/crlf": "a\r\nb\r\n", "odd/latin": "caf\xe9", "odd/bom": "\xef\xbb\xbfa", "odd/twice": "x x\n", "odd/line": "a\n",
			"odd/.env": "key", "odd/.git/HEAD": "ref",
		} {
			testkit.WriteFile(t, filepath.Join(dir, name), text)
		}
		must(t, os.Mkdir(dir+"/void", 0o777))
		must(t, os.Symlink("../a.txt", dir+"/lib/link"))
		must(t, os.Symlink(h.Dir, dir+"/odd/out"))
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: exec.Command(testkit.Node(t), script, h.User)},
		&mcp.ClientSessionOptions{ProtocolVersion: testkit.OldProtocol})
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return side{h.Connect(testkit.ClientOptions{}, "--write", h.Work).ClientSession, t, "fs_", h.Work}, side{session, t, "", h.User}
}

// call takes a tool's name and JSON. It returns the content, or just "error",
// since each server words its errors itself.
func (s side) call(call string) string {
	tool, arguments, _ := strings.Cut(strings.ReplaceAll(call, "@", s.dir), " ")
	result, err := s.CallTool(s.t.Context(), &mcp.CallToolParams{Name: s.prefix + tool, Arguments: json.RawMessage(arguments)})
	if err != nil || result.IsError {
		return "error"
	}
	text := testkit.Text(result)
	if _, isText := result.Content[0].(*mcp.TextContent); !isText {
		data, _ := json.Marshal(result.Content)
		text = string(data)
	}
	text = regexp.MustCompile(`(?m)(: Error - |^modified: |^accessed: ).*`).ReplaceAllString(text, "$1")
	return strings.ReplaceAll(text, s.dir, "@")
}

func (s side) files() string {
	var all strings.Builder
	must(s.t, filepath.Walk(s.dir, func(name string, info fs.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(&all, name[len(s.dir):], info.Mode())
			if info.Mode().IsRegular() {
				all.WriteString(testkit.ReadFile(s.t, name))
			}
		}
		return err
	}))
	return all.String()
}

const sameCalls = `list_allowed_directories {}
read_text_file {"path":"@/a.txt"}
read_text_file {"path":"é ü.md"}
read_text_file {"path":"empty"}
read_text_file {"path":"odd/crlf"}
read_text_file {"path":"lib/link"}
read_text_file {"path":"src/../big.log"}
read_text_file {"path":"a.txt","head":2}
read_text_file {"path":"a.txt","head":9}
read_text_file {"path":"Bare.txt","tail":2}
read_text_file {"path":"a.txt","head":0}
read_text_file {"path":"a.txt","head":1,"tail":1}
read_text_file {"path":"missing"}
read_text_file {"path":"src"}
read_text_file {"path":"../home/config.toml"}
read_text_file {"path":"C:\\a.txt"}
read_text_file {}
read_media_file {"path":"pic.PNG"}
read_media_file {"path":"song.mp3"}
read_multiple_files {"paths":["a.txt","missing","@/Bare.txt"]}
read_multiple_files {"paths":[]}
list_directory {"path":"@"}
list_directory {"path":"lib"}
list_directory {"path":"void"}
list_directory {"path":"a.txt"}
list_directory {"path":".."}
list_directory {"path":"odd/out"}
list_directory_with_sizes {"path":"src"}
list_directory_with_sizes {"path":"void"}
list_directory_with_sizes {"path":"src/deep","sortBy":"size"}
directory_tree {"path":"@","excludePatterns":["odd"]}
directory_tree {"path":"@","excludePatterns":["odd","deep","*.txt"]}
directory_tree {"path":"@/src","excludePatterns":["deep/**"]}
directory_tree {"path":"@/void"}
search_files {"path":"@","pattern":"*.txt","excludePatterns":["odd"]}
search_files {"path":"@","pattern":"**/*.txt","excludePatterns":["odd"]}
search_files {"path":"@","pattern":"**/*","excludePatterns":["odd","**/deep","*.log"]}
search_files {"path":"@","pattern":"**/*.{go,js}","excludePatterns":["odd"]}
search_files {"path":"src","pattern":"deep/**"}
search_files {"path":"src","pattern":"**/[mn]???.*"}
search_files {"path":"src","pattern":"absent"}
write_file {"path":"new.txt","content":"é\r\n"}
write_file {"path":"@/lib/link","content":"one\ntwo\nthree\nfour\n"}
write_file {"path":"no/parent","content":""}
write_file {"path":"src","content":""}
write_file {"path":"odd/out/x","content":""}
edit_file {"path":"a.txt","edits":[{"oldText":"two","newText":"2"}],"dryRun":true}
edit_file {"path":"a.txt","edits":[{"oldText":"two","newText":"$& 2"},{"oldText":"2\nthree\n","newText":""}]}
edit_file {"path":"Bare.txt","edits":[{"oldText":"three","newText":"3"}]}
edit_file {"path":"long.txt","edits":[{"oldText":"first","newText":"1"},{"oldText":"last","newText":"9"}]}
edit_file {"path":"src/main.go","edits":[{"oldText":"    b()","newText":"    c()"}]}
edit_file {"path":"a.txt","edits":[{"oldText":"one","newText":"1"},{"oldText":"absent","newText":""}]}
edit_file {"path":"a.txt","edits":[]}
create_directory {"path":"x/y/z"}
create_directory {"path":"x"}
create_directory {"path":"@"}
create_directory {"path":"a.txt"}
create_directory {"path":"../made"}
move_file {"source":"new.txt","destination":"x/y/moved.txt"}
move_file {"source":"src/deep","destination":"@/x/deep"}
move_file {"source":"empty","destination":"a.txt"}
move_file {"source":"missing","destination":"other"}
move_file {"source":"empty","destination":"../empty"}`

func TestSameAnswersAsTheReferenceServer(t *testing.T) {
	t.Parallel()
	ours, reference := bothSides(t)
	for call := range strings.SplitSeq(sameCalls, "\n") {
		if got, want := ours.call(call), reference.call(call); got != want {
			t.Errorf("%s\n got %.900q\nwant %.900q", call, got, want)
		}
	}
	equal(t, ours.files(), reference.files())

	const info = `get_file_info {"path":"big.log"}`
	equal(t, ours.call(info), regexp.MustCompile(`created: .*\n`).ReplaceAllString(reference.call(info), ""))
}

func TestEachDifferenceFromTheReferenceServerIsInTheManual(t *testing.T) {
	t.Parallel()
	ours, reference := bothSides(t)
	manual := testkit.ReadFile(t, filepath.Join(testkit.Root(), "docs", "files.md"))
	for _, c := range []struct{ row, call, ours string }{
		{"`tail`", `read_text_file {"path":"a.txt","tail":2}`, "two\nthree"},
		{"Text that is not UTF-8", `read_text_file {"path":"odd/latin"}`, "error"},
		{"A byte order mark", `read_text_file {"path":"odd/bom"}`, "a"},
		{"Credentials", `read_text_file {"path":"odd/.env"}`, "error"},
		{"Files that other programs run", `write_file {"path":"odd/.git/HEAD","content":""}`, "error"},
		{"What git ignores", `search_files {"path":"odd","pattern":"**/HEAD"}`, "git ignores"},
		{"Links in listings", `search_files {"path":"odd","pattern":"out"}`, "@/odd/out"},
		{"A resource's URI", `read_media_file {"path":"data.bin"}`, `"uri":"fs+file://@/data.bin","mimeType":"application/octet-stream","blob":"AP4="`},
		{"Globs", `search_files {"path":"src","pattern":"main"}`, "such a name"},
		{"Globs", `search_files {"path":"src","pattern":"!*.go"}`, "No matches"},
		{"Every file of `read_multiple_files` fails", `read_multiple_files {"paths":["missing"]}`, "error"},
		{"`oldText` occurs twice", `edit_file {"path":"odd/twice","edits":[{"oldText":"x","newText":"y"}]}`, "error"},
		{"Diffs", `edit_file {"path":"odd/line","edits":[{"oldText":"a","newText":"b"}]}`, "@@ -1 +1 @@"},
		{"`get_file_info`", `get_file_info {"path":"a.txt"}`, "size: 14\nmodified"},
		{"`list_directory_with_sizes`", `list_directory_with_sizes {"path":"."}`, "Total: 10 files"},
	} {
		got := ours.call(c.call)
		testkit.Contains(t, manual, "| "+c.row+" |")
		testkit.Contains(t, got, c.ours)
		if got == reference.call(c.call) {
			t.Errorf("%s: the servers agree", c.row)
		}
	}
}

func TestTheReferenceServersToolsAndArgumentsAreAllThere(t *testing.T) {
	t.Parallel()
	ours, reference := bothSides(t)
	type schema struct {
		Properties map[string]any
		Required   []string
	}
	schemas := func(s side) map[string]schema {
		all := map[string]schema{}
		for tool, err := range s.Tools(t.Context(), nil) {
			must(t, err)
			var input schema
			data, _ := json.Marshal(tool.InputSchema)
			must(t, json.Unmarshal(data, &input))
			all[strings.TrimPrefix(tool.Name, s.prefix)] = input
		}
		return all
	}
	have, want := schemas(ours), schemas(reference)
	delete(want, "read_file") // deprecated there
	equal(t, len(want), 13)
	for name, theirs := range want {
		mine, ok := have[name]
		if !ok || !slices.Equal(mine.Required, theirs.Required) {
			t.Errorf("%s requires %v, want %v", name, mine.Required, theirs.Required)
		}
		for argument := range theirs.Properties {
			if mine.Properties[argument] == nil {
				t.Errorf("%s lacks %s", name, argument)
			}
		}
	}
}
