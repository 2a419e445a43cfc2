package testkit

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"
)

// An MCPRegistry serves the MCP Registry's API on loopback, two entries to a page.
// It holds each answer to the official OpenAPI description.
type MCPRegistry struct {
	*httptest.Server

	t       T
	schemas map[string]*jsonschema.Resolved
	mu      sync.Mutex
	entries []listed
}

type listed struct {
	name, version, status string
	server                json.RawMessage
}

// NewMCPRegistry starts one.
func NewMCPRegistry(t T) *MCPRegistry {
	t.Helper()
	description, err := os.ReadFile(filepath.Join(cacheDir, "mcp-registry-api.yaml"))
	if err != nil {
		Missing(t, "the MCP Registry's OpenAPI description")
	}
	var api struct{ Components struct{ Schemas object } }
	check(t, yaml.Unmarshal(bytes.ReplaceAll(description, []byte("#/components/schemas/"), []byte("#/$defs/")), &api))
	r := &MCPRegistry{t: t, schemas: map[string]*jsonschema.Resolved{}}
	for _, name := range []string{"ServerList", "ServerResponse"} {
		var schema jsonschema.Schema
		check(t, json.Unmarshal(must(json.Marshal(object{"$ref": "#/$defs/" + name, "$defs": api.Components.Schemas})), &schema))
		r.schemas[name] = must(schema.Resolve(nil))
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v0.1/servers", r.list)
	mux.HandleFunc("GET /v0.1/servers/{name}/versions/{version}", r.one)
	r.Server = httptest.NewServer(mux)
	t.Cleanup(r.Close)
	return r
}

// Config is the line of config.toml that names it.
func (r *MCPRegistry) Config() string { return "registries = [" + strconv.Quote(r.URL) + "]\n" }

// Publish makes a server.json the latest of its name. status is "active", "deprecated" or "deleted".
func (r *MCPRegistry) Publish(serverJSON, status string) {
	r.t.Helper()
	var server struct{ Name, Version string }
	check(r.t, json.Unmarshal([]byte(serverJSON), &server))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.entries = append(r.entries, listed{server.Name, server.Version, status, json.RawMessage(serverJSON)})
	check(r.t, r.validate("ServerResponse", must(json.Marshal(r.response(len(r.entries)-1)))))
}

func (r *MCPRegistry) isLatest(i int) bool {
	return !slices.ContainsFunc(r.entries[i+1:], func(later listed) bool { return later.name == r.entries[i].name })
}

func (r *MCPRegistry) response(i int) object {
	official := object{"status": r.entries[i].status, "isLatest": r.isLatest(i)}
	return object{"server": r.entries[i].server, "_meta": object{"io.modelcontextprotocol.registry/official": official}}
}

func (r *MCPRegistry) validate(schema string, data []byte) error {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	return r.schemas[schema].Validate(value)
}

func (r *MCPRegistry) answer(w http.ResponseWriter, schema string, value object) {
	data := must(json.Marshal(value))
	if err := r.validate(schema, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = w.Write(data)
}

func (r *MCPRegistry) list(w http.ResponseWriter, req *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	query, servers, metadata := req.URL.Query(), []object{}, object{}
	start, _ := strconv.Atoi(query.Get("cursor"))
	for i := start; i < len(r.entries); i++ {
		if !strings.Contains(strings.ToLower(r.entries[i].name), query.Get("search")) || query.Get("version") == "latest" && !r.isLatest(i) {
			continue
		} else if len(servers) == 2 {
			metadata["nextCursor"] = strconv.Itoa(i)
			break
		}
		servers = append(servers, r.response(i))
	}
	r.answer(w, "ServerList", object{"servers": servers, "metadata": metadata})
}

func (r *MCPRegistry) one(w http.ResponseWriter, req *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, e := range slices.Backward(r.entries) {
		if version := req.PathValue("version"); e.name == req.PathValue("name") && (version == "latest" || version == e.version) {
			r.answer(w, "ServerResponse", r.response(i))
			return
		}
	}
	http.Error(w, `{"error":"Server not found"}`, http.StatusNotFound)
}
