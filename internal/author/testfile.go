package author

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/manifest"
)

// TestFile holds a plugin's recorded calls.
const TestFile = "plugin.test.toml"

// maxTestFile leaves room for many responses. Large ones belong in a body_file.
const maxTestFile = 16 << 20

// A Suite is a parsed TestFile. docs/authoring.md describes each key.
type Suite struct {
	Format  int               `toml:"format"`
	Config  map[string]string `toml:"config"`
	Secrets map[string]string `toml:"secrets"`
	Read    []string          `toml:"read"`
	Write   []string          `toml:"write"`
	Calls   []RecordedCall    `toml:"call"`
}

// A RecordedCall is one call of a tool, what the world answers it, and what must come of it.
type RecordedCall struct {
	Name string         `toml:"name"`
	Tool string         `toml:"tool"`
	Args map[string]any `toml:"args"`

	Text       *string        `toml:"text"`
	Contains   string         `toml:"contains"`
	Structured map[string]any `toml:"structured"`
	Error      *string        `toml:"error"`

	HTTP        []exchange     `toml:"http"`
	Elicitation map[string]any `toml:"elicitation"`
	Sampling    *string        `toml:"sampling"`
	Roots       []string       `toml:"roots"`
}

// An exchange is a request that the plugin must send, with its canned response.
type exchange struct {
	Request        string            `toml:"request"`
	RequestHeaders map[string]string `toml:"request_headers"`
	RequestBody    string            `toml:"request_body"`
	Status         int               `toml:"status"`
	Headers        map[string]string `toml:"headers"`
	Body           string            `toml:"body"`
	BodyFile       string            `toml:"body_file"`
}

// ReadSuite reads the recorded calls of a plugin's folder.
func ReadSuite(dir string) (*Suite, error) {
	data, err := pack.ReadFile(filepath.Join(dir, TestFile), maxTestFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is missing. Start it with a call:\n\n%s", filepath.Join(dir, TestFile), exampleCall)
	} else if err != nil {
		return nil, err
	}
	suite, err := parseSuite(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", TestFile, err)
	}
	return suite, nil
}

const exampleCall = `[[call]]
tool = "greet"
args = { name = "Ana" }
text = "Hello, Ana!"`

func parseSuite(data []byte) (*Suite, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	// TOML keeps the file's own line ends in a multi-line string, and git changes those.
	s := new(Suite)
	doc, err := textfile.ParseTOML([]byte(strings.ReplaceAll(text, "\r\n", "\n")), s)
	if err != nil {
		return nil, err
	}
	if len(s.Calls) == 0 {
		return nil, fmt.Errorf("it has no calls. Add one:\n\n%s", exampleCall)
	}
	for i := range s.Calls {
		if err := s.Calls[i].check(); err != nil {
			return nil, doc.At(err, "call", strconv.Itoa(i))
		}
	}
	return s, nil
}

func (c *RecordedCall) check() error {
	c.Name = cmp.Or(c.Name, c.Tool)
	spellTimes([]any{c.Args, c.Structured, c.Elicitation})
	switch {
	case c.Tool == "":
		return errors.New(`the call names no tool: add tool = "NAME"`)
	case c.Error != nil && (c.Text != nil || c.Structured != nil):
		return errors.New("the call expects both an error and a result: keep one")
	}
	for _, e := range c.HTTP {
		if _, _, err := e.target(); err != nil {
			return err
		}
		if e.Status != 0 && (e.Status < 200 || e.Status > 599) {
			return fmt.Errorf("status %d is not between 200 and 599", e.Status)
		}
		if e.Body != "" && e.BodyFile != "" {
			return errors.New("give body or body_file, not both")
		}
	}
	return nil
}

// spellTimes replaces each of TOML's dates and times by its text. As JSON, a date
// would gain a time, and a local time the zone of this machine.
func spellTimes(value any) any {
	switch v := value.(type) {
	case time.Time:
		local := map[string]string{"date-local": time.DateOnly, "time-local": "15:04:05.999999999", "datetime-local": "2006-01-02T15:04:05.999999999"}
		return v.Format(cmp.Or(local[v.Location().String()], time.RFC3339Nano))
	case map[string]any:
		for name := range v {
			v[name] = spellTimes(v[name])
		}
	case []map[string]any:
		for _, table := range v {
			spellTimes(table)
		}
	case []any:
		for i := range v {
			v[i] = spellTimes(v[i])
		}
	}
	return value
}

// target reads "[METHOD] URL".
func (e exchange) target() (method string, address *url.URL, err error) {
	method, raw, found := strings.Cut(strings.TrimSpace(e.Request), " ")
	if !found || strings.Contains(method, "://") {
		method, raw = "GET", e.Request
	}
	if address, err = url.Parse(strings.TrimSpace(raw)); err != nil || address.Host == "" {
		return "", nil, fmt.Errorf(`request %.200q is not of the form "GET https://host/path"`, e.Request)
	}
	return strings.ToUpper(method), address, nil
}

// CheckSecrets reports a key of values that the manifest does not declare.
func CheckSecrets(m *manifest.Manifest, values map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if _, ok := m.Secrets[key]; !ok {
			return fmt.Errorf("%w (secrets are declared under [secrets.KEY] in %s)",
				textfile.Unknown("secret", key, slices.Sorted(maps.Keys(m.Secrets))), manifest.FileName)
		}
	}
	return nil
}
