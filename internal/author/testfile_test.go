package author

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestSuiteMistakesNameTheirLineAndFix(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "no calls",
		"[[call]]\ntool = 'a'\ncontain = 'x'":   `"contains"`,
		"[[call]]\ntool = 'a'\n[[call]]":        "line 3",
		"format = 2\n[[call]]\ntool = 'a'":      "format 2",
		"[[call]]\ntool='a'\ntext=''\nerror=''": "both",
		"[[call]]\ntool='a'\nhttp=[{request='GET /path'}]":          "GET https://host/path",
		"[[call]]\ntool='a'\nhttp=[{request='http://a',status=42}]": "status 42",
	} {
		if _, err := parseSuite([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q in it", text, err, want)
		}
	}
}

func TestSuiteReadsTheSameAsWindowsSavesIt(t *testing.T) {
	const text = "[[call]]\ntool = 'a'\nargs = { a = '''\nx\ny''', b = ['''\nx\ny'''] }\ntext = '''\nx\ny'''\n[[call.http]]\nrequest = 'http://a'\nbody = '''\nx\ny'''\n"
	want, err := parseSuite([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	got, err := parseSuite([]byte("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestDatesAndTimesInASuiteAreTheirText(t *testing.T) {
	for _, text := range []string{"2026-01-02", "14:30:00.5", "2026-01-02T14:30:00", "2026-01-02T14:30:00Z", "2026-01-02T14:30:00+02:00"} {
		suite, err := parseSuite([]byte("[[call]]\ntool = 'a'\nargs.a = [" + text + "]\n[[call.structured.b]]\nc = " + text))
		if err != nil {
			t.Fatal(err)
		}
		got, _ := json.Marshal([]any{suite.Calls[0].Args, suite.Calls[0].Structured})
		if want := `[{"a":["` + text + `"]},{"b":[{"c":"` + text + `"}]}]`; string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzParseSuite(f *testing.F) {
	f.Add(exampleCall + "\n[[call.http]]\nrequest = 'post https://a.example/b?c=d'\n")
	f.Fuzz(func(t *testing.T, text string) {
		suite, err := parseSuite([]byte(text))
		if err != nil {
			return
		}
		for _, call := range suite.Calls {
			for _, e := range call.HTTP {
				if _, address, _ := e.target(); address == nil {
					t.Errorf("accepted the request %q", e.Request)
				}
			}
		}
	})
}
