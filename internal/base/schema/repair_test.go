package schema

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

const (
	edit = `{"properties": {"path": {}, "dryRun": {}, "kind": {}, "size": {},
		"edits": {"items": {"$ref": "#/$defs/edit"}},
		"env": {"additionalProperties": {"type": "string"}},
		"byName": {"additionalProperties": {"$ref": "#/$defs/edit"}},
		"headers": {"properties": {"Accept": {}}, "additionalProperties": {"type": "string"}},
		"either": {"anyOf": [{"type": "null"}, {"properties": {"a_b": {}}, "additionalProperties": true}]},
		"both": {"properties": {"n_m": {}, "nM": {}}}, "again": {"$ref": "#"}},
		"$defs": {"edit": {"properties": {"oldText": {}}, "required": ["newText"]}}}`
)

func TestRepairRespellsKeysAndNothingElse(t *testing.T) {
	for _, c := range []struct{ args, want, unknown, refusal string }{
		{args: `{ "size": 1.0, "path": "<\u0041>", "edits": [{}, "dry_run"] }`},
		{args: `{"dry_run": true, "PATH": "a"}`, want: `{"dryRun": true, "path": "a"}`},
		{args: `{"Dry-Run": 1, "\u212aind": 2, "ſize": 3}`, want: `{"dryRun": 1, "kind": 2, "size": 3}`},
		{args: `{"edits": [{}, {"old_text": 1, "new text": 2}]}`, want: `{"edits": [{}, {"oldText": 1, "newText": 2}]}`},
		{args: `{"by_name": {"Path": {"OLDTEXT": 1}}}`, want: `{"byName": {"Path": {"oldText": 1}}}`},
		{args: `{"again": {"again": {"either": {"aB": 1}}}}`, want: `{"again": {"again": {"either": {"a_b": 1}}}}`},
		{args: `{"env": {"http_proxy": "a", "HTTP_PROXY": "b", "PATH": "c"}, "headers": {"accept": "a"}}`},
		{args: `{"both": {"n_m": 1, "nM": 2}}`},
		{args: `{"force": {"x": 1}, "edits": [{"all": 1}]}`, unknown: "force edits/0/all"},
		{args: `{"both": {"nm": 1}}`, refusal: `"both/nm" could be any of ["nM" "n_m"]`},
		{args: `{"path": "a", "PATH": "b"}`, refusal: `"path" and "PATH" are two spellings of "path"`},
		{args: `{"ſize": 1, "SIZE": 2}`, refusal: `two spellings of "size"`},
		{args: `{"headers": {"Accept": "a", "accept": "b"}}`, refusal: `two spellings of "Accept"`},
		{args: `{"path": "a", "p\u0061th": "a"}`, refusal: `"path" is given twice`},
		{args: `{"path": [[{"x": 1, "x": 2}]]}`, refusal: `"path/0/0/x" is given twice`},
		{args: `{"path": `, refusal: "not JSON"},
	} {
		got, unknown, err := Compile(json.RawMessage(edit)).Repair(json.RawMessage(c.args))
		if c.want == "" && c.refusal == "" {
			c.want = c.args
		}
		if string(got) != c.want || strings.Join(unknown, " ") != c.unknown || err != nil && (c.refusal == "" || !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%s: got %s, unknown %q, %v", c.args, got, unknown, err)
		}
	}
}

func TestFoldCoversAllThatGoFolds(t *testing.T) {
	for r := range unicode.MaxRune {
		if other := unicode.SimpleFold(r); other != r && fold(string(r)) != fold(string(other)) {
			t.Errorf("%U and %U fold apart", r, other)
		}
	}
}

// A Go tool reads a struct, and the validator a map. They must see the same.
func agree(t interface{ Fatalf(string, ...any) }, args string) {
	repaired, _, err := Compile(json.RawMessage(edit)).Repair(json.RawMessage(args))
	var exact map[string]any
	var folded struct{ Path, DryRun, Kind, Size any }
	if err != nil || json.Unmarshal(repaired, &exact) != nil || json.Unmarshal(repaired, &folded) != nil {
		if err == nil && !json.Valid(repaired) {
			t.Fatalf("%s became %s", args, repaired)
		}
		return
	}
	if !reflect.DeepEqual([]any{exact["path"], exact["dryRun"], exact["kind"], exact["size"]}, []any{folded.Path, folded.DryRun, folded.Kind, folded.Size}) {
		t.Fatalf("%s became %s, which reads as %v and as %+v", args, repaired, exact, folded)
	}
}

func TestRepairedArgumentsHaveOneReading(t *testing.T) {
	member := rapid.StringMatching(`"([pP]_?[aA]th|[dD]ry[-_]?[rR]un|[kK\x{212a}]ind|[sSſ]ize|x)": (1|2|\[\{\}, "a"\]|\{"PATH": 3\})`)
	rapid.Check(t, func(t *rapid.T) {
		agree(t, "{"+strings.Join(rapid.SliceOfN(member, 0, 4).Draw(t, "members"), ",")+"}")
	})
}

func FuzzRepair(f *testing.F) {
	f.Add(`{"PATH": "\ud800", "edits": [{"old_text": []}], "\u017fize": 1e999}`)
	f.Fuzz(func(t *testing.T, args string) { agree(t, args) })
}

func TestCostlyChecksAreRefusedAndCheapOnesOfTheSameSizeAreNot(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	const slow = `"[a-z]{1,1000}[0-9]{1,1000}$"`
	long := strings.Repeat("a", 4<<20)
	for _, c := range []struct {
		ctx       context.Context
		schema    string
		value     any
		complaint string
	}{
		{cancelled, `{"pattern": ` + slow + `}`, long, "takes too long"},
		{cancelled, `{"patternProperties": {` + slow + `: {}}}`, map[string]any{long: 1}, "takes too long"},
		{cancelled, `{"pattern": ` + slow + `}`, "a1", ""},
		{t.Context(), `{"pattern": "^a{1,1000}"}`, long, ""},
		{t.Context(), `{"anyOf": [` + strings.Repeat(`{"const": 1},`, 100) + `{}]}`, long, "too large to check"},
		{t.Context(), `{"anyOf": [` + strings.Repeat(`{"type": "string"},`, 100) + `{}]}`, long, ""},
		{t.Context(), `{"pattern": "` + strings.Repeat("a{1000}", 1000) + `"}`, "skipped", ""},
		{t.Context(), strings.Repeat(`{"not":`, 2000) + "{}" + strings.Repeat("}", 2000), 1, "nested more than 256 deep"},
		{t.Context(), `{"allOf": [` + strings.Repeat(`{},`, 200_000) + `{}]}`, 1, "too many parts"},
		{t.Context(), `{"$defs": {"` + long + `": {"allOf": [` + strings.Repeat(`{},`, 100) + `{}]}}}`, 1, "too many parts"},
		{t.Context(), strings.Repeat(`{"not":`, 200) + "{}" + strings.Repeat("}", 200), 1, ""},
	} {
		err := Compile(json.RawMessage(c.schema)).Check(c.ctx, c.value)
		if (err == nil) != (c.complaint == "") || err != nil && !strings.Contains(err.Error(), c.complaint) {
			t.Errorf("%.100s: got %v, want %q", c.schema, err, c.complaint)
		}
	}
}
