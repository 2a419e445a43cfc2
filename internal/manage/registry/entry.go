package registry

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mcprun/mcprun/internal/base/lazy"
)

// Prefix starts the source of an entry, as in registry:com.example/weather.
const Prefix = "registry:"

// An Entry is one version of a server, as a registry lists it.
type Entry struct {
	Server Server `json:"server"`
	Meta   struct {
		Official struct {
			// Status is "active", "deprecated" or "deleted".
			Status        string `json:"status,omitempty"`
			StatusMessage string `json:"statusMessage,omitempty"`
			IsLatest      *bool  `json:"isLatest,omitempty"`
		} `json:"io.modelcontextprotocol.registry/official"`
	} `json:"_meta"`
}

// A Server is what its author wrote: a server.json.
type Server struct {
	Schema      string `json:"$schema,omitempty"`
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description"`
	Version     string `json:"version"`
	Repository  struct {
		URL string `json:"url"`
	} `json:"repository,omitzero"`
	Packages []Package `json:"packages,omitempty"`
	Remotes  []Remote  `json:"remotes,omitempty"`
	Meta     struct {
		Provided struct {
			// Plugin, if true, says that the entry's image holds an mcprun package.
			Plugin any `json:"mcprun,omitempty"`
		} `json:"io.modelcontextprotocol.registry/publisher-provided"`
	} `json:"_meta,omitzero"`
}

// A Package is a server's code, in some package registry.
type Package struct {
	RegistryType    string `json:"registryType"`
	RegistryBaseURL string `json:"registryBaseUrl,omitempty"`
	Identifier      string `json:"identifier"`
	Version         string `json:"version,omitempty"`
	FileSHA256      string `json:"fileSha256,omitempty"`
	Transport       struct {
		Type string `json:"type"`
	} `json:"transport"`
	RuntimeArguments     []Input `json:"runtimeArguments,omitempty"`
	PackageArguments     []Input `json:"packageArguments,omitempty"`
	EnvironmentVariables []Input `json:"environmentVariables,omitempty"`
}

// A Remote is a server that someone else runs.
type Remote struct {
	Type      string           `json:"type"`
	URL       string           `json:"url"`
	Headers   []Input          `json:"headers,omitempty"`
	Variables map[string]Input `json:"variables,omitempty"`
}

// An Input is an argument, a variable or a header, or a part of one.
type Input struct {
	// Type is "named" or "positional", for an argument.
	Type        string   `json:"type,omitempty"`
	Name        string   `json:"name,omitempty"`
	ValueHint   string   `json:"valueHint,omitempty"`
	Description string   `json:"description,omitempty"`
	Format      string   `json:"format,omitempty"`
	Default     string   `json:"default,omitempty"`
	Choices     []string `json:"choices,omitempty"`
	IsRequired  bool     `json:"isRequired,omitempty"`
	IsSecret    bool     `json:"isSecret,omitempty"`
	// Value is fixed by the author, but for each {name} of Variables in it.
	Value     string           `json:"value,omitempty"`
	Variables map[string]Input `json:"variables,omitempty"`
}

// UnmarshalJSON takes a number or a boolean where the schema wants text, as authors write them.
func (in *Input) UnmarshalJSON(data []byte) error {
	type strict Input
	var loose struct {
		strict
		LooseDefault any   `json:"default"`
		LooseValue   any   `json:"value"`
		LooseChoices []any `json:"choices"`
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(&loose)
	text := func(value any) string {
		if value == nil {
			return ""
		}
		return fmt.Sprint(value)
	}
	*in = Input(loose.strict)
	in.Default, in.Value = text(loose.LooseDefault), text(loose.LooseValue)
	for _, choice := range loose.LooseChoices {
		in.Choices = append(in.Choices, text(choice))
	}
	return err
}

// Deprecated reports whether the entry's author advises against it.
func (e *Entry) Deprecated() bool { return e.Meta.Official.Status == "deprecated" }

func (e *Entry) deleted() bool { return e.Meta.Official.Status == "deleted" }

var namePattern = lazy.Regexp(`^[a-zA-Z0-9.-]{1,200}/[a-zA-Z0-9._-]{1,200}$`)

// CheckName returns an error unless name can be an entry's.
func CheckName(name string) error {
	if !namePattern().MatchString(name) {
		return fmt.Errorf("%.80q is not the name of an entry, which looks like com.example/weather", name)
	}
	return nil
}

func parseEntry(data []byte) (*Entry, error) {
	var e Entry
	if err := json.Unmarshal(data, &e); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return nil, fmt.Errorf("the entry is malformed: its %s is a %s", wrong.Field, wrong.Value)
		}
		return nil, fmt.Errorf("its answer is not an entry: %w", err)
	}
	if e.Server.Version == "" {
		return nil, errors.New("its answer is not an entry: it has no server with a version")
	}
	return &e, CheckName(e.Server.Name)
}
