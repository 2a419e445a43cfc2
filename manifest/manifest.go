package manifest

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"

	"github.com/BurntSushi/toml"

	"github.com/mcprun/mcprun/internal/base/textfile"
)

// FileName is the manifest's name in a plugin's folder or package.
const FileName = "plugin.toml"

// MaxSize is the largest manifest that Parse reads.
const MaxSize = 1 << 20

// A Manifest is a parsed plugin.toml. docs/manifest.md describes each key.
type Manifest struct {
	Format       int    `toml:"format,omitzero"`
	Name         string `toml:"name"`
	Version      string `toml:"version"`
	Description  string `toml:"description,omitempty"`
	Instructions string `toml:"instructions,omitempty"`
	Module       string `toml:"module,omitempty"`
	ABI          ABI    `toml:"abi"`
	Assets       string `toml:"assets,omitempty"`
	// URL names the server of a remote plugin.
	URL string `toml:"url,omitempty"`
	// Headers go with each request to that server. ${NAME} in a value stands for
	// a variable of Capabilities.Env.
	Headers map[string]string `toml:"headers,omitempty"`
	// Args is the command line of a stdio or quickjs server.
	Args []string `toml:"args,omitempty"`
	// Foreign marks a manifest that mcprun wrote for a module that had none.
	// What follows from that is in AsksByName, TakesAnySetting and KeepsState.
	Foreign bool `toml:"foreign,omitempty"`

	Capabilities Capabilities       `toml:"capabilities,omitempty"`
	Config       map[string]Setting `toml:"config,omitempty"`
	Secrets      map[string]Secret  `toml:"secrets,omitempty"`
	Limits       Limits             `toml:"limits,omitempty"`
	Process      Process            `toml:"process,omitempty"`
	Build        Build              `toml:"build,omitempty"`
	Lint         Lint               `toml:"lint,omitempty"`
	Tools        []ToolSpec         `toml:"tools,omitempty"`
}

// AsksByName reports whether the files and hosts under Capabilities are the author's
// request. Otherwise they only bound what the user may grant, and consent gives none.
func (m *Manifest) AsksByName() bool { return !m.Foreign }

// TakesAnySetting reports whether the user may give settings that Config lacks.
func (m *Manifest) TakesAnySetting() bool { return m.Foreign }

// KeepsState reports whether an idle instance may hold data that it cannot get back.
func (m *Manifest) KeepsState() bool { return m.Foreign }

// Capabilities are what a plugin asks for beyond computation, clock and randomness.
type Capabilities struct {
	Files   FileAccess `toml:"files,omitempty" json:"files,omitempty"`
	Storage bool       `toml:"storage,omitempty" json:"storage,omitempty"`
	HTTP    []string   `toml:"http,omitempty" json:"http,omitempty"`
	TCP     []string   `toml:"tcp,omitempty" json:"tcp,omitempty"`
	Env     []string   `toml:"env,omitempty" json:"env,omitempty"`
	Client  []string   `toml:"client,omitempty" json:"client,omitempty"`
	// Git asks to write the objects, refs, logs and index of the repositories in
	// folders that are granted for writing. The rest of .git stays read-only.
	Git bool `toml:"git,omitempty" json:"git,omitempty"`
}

// A Setting is a value that the user chooses. One with no default is required
// unless it is optional.
type Setting struct {
	Description string  `toml:"description,omitempty"`
	Default     *string `toml:"default,omitempty"`
	Optional    bool    `toml:"optional,omitempty"`
	// Env is a variable that carries the value to the guest.
	Env string `toml:"env,omitempty"`
	// Fills makes this a URL that is split into other settings and secrets, as
	// in "postgres://{user}:{password}@{host}"; see Manifest.Unfold.
	Fills string `toml:"fills,omitempty"`
	// From is "git" for a setting that installing fills from the user's git settings.
	From string `toml:"from,omitempty"`
}

// A Secret is a credential. The host adds it to the requests that For matches,
// as Header or Query says, or hands it to the guest if Expose is set.
type Secret struct {
	Description string   `toml:"description,omitempty"`
	For         []string `toml:"for,omitempty"`
	// Header is a whole header line with {} in place of the value.
	Header   string `toml:"header,omitempty"`
	Query    string `toml:"query,omitempty"`
	Expose   bool   `toml:"expose,omitempty"`
	Optional bool   `toml:"optional,omitempty"`
	// Env is a variable that carries a placeholder, or an exposed value.
	Env string `toml:"env,omitempty"`
}

// Build tells `mcprun build` what the files in the folder leave open.
type Build struct {
	Lang  string `toml:"lang,omitempty"`
	Entry string `toml:"entry,omitempty"`
}

// Lint lists the findings of `mcprun lint` that the author accepts.
type Lint struct {
	Allow []string `toml:"allow,omitempty"`
}

// Parse reads and checks a plugin.toml.
func Parse(data []byte) (*Manifest, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("%s is larger than the limit of %s", FileName, Size(MaxSize))
	}
	m := new(Manifest)
	doc, err := textfile.ParseTOML(data, m)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", FileName, err)
	}
	m.fillDefaults()
	if f := m.check(); f != nil {
		return nil, fmt.Errorf("%s: %w", FileName, doc.At(f.err, f.key...))
	}
	return m, nil
}

func (m *Manifest) fillDefaults() {
	m.ABI = cmp.Or(m.ABI, ABIMCP)
	if abi := m.ABI.Traits(); !abi.Remote && !abi.Native {
		m.Module = cmp.Or(m.Module, "plugin.wasm")
	} else if u, err := url.Parse(m.URL); abi.Remote && err == nil && len(m.Capabilities.HTTP) == 0 {
		m.Capabilities.HTTP = []string{u.Scheme + "://" + u.Host}
	}
	m.Description = unixLines(m.Description)
	m.Instructions = unixLines(m.Instructions)
	for name, s := range m.Config {
		s.Optional = s.Optional || s.Fills != "" || s.From != ""
		m.Config[name] = s
	}
	for i := range m.Tools {
		t := &m.Tools[i]
		t.Risk = cmp.Or(t.Risk, RiskWrite)
		t.Description = unixLines(t.Description)
	}
}

// Encode writes m as a plugin.toml.
func (m *Manifest) Encode() []byte {
	var b bytes.Buffer
	enc := toml.NewEncoder(&b)
	enc.Indent = ""
	if err := enc.Encode(m); err != nil {
		panic(fmt.Sprintf("manifest: a parameter holds a value that TOML cannot: %v", err))
	}
	return b.Bytes()
}
