package component

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/driver/component/wasip2"
	"github.com/mcprun/mcprun/internal/engine/component"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// A worldSession passes MCP's requests to an instance of sdk-guest/wit's world.
type worldSession struct {
	*instance
	plugin *plugin
	handle *component.Func
	// listingOnly marks an instance that has stand-ins for the settings or the storage
	// that its start-up code may need, and that it has not been given yet.
	listingOnly bool
	// scratch is the folder that stands in for storage, or "".
	scratch string
}

func (p *plugin) openWorld(ctx context.Context) (driver.Session, error) {
	s := &worldSession{plugin: p}
	if err := s.start(ctx, p.box.Catalog == nil); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *worldSession) start(ctx context.Context, toList bool) (err error) {
	var options wasip2.Options
	box := s.plugin.box
	if toList {
		options.Env = box.StandIns()
	}
	if s.instance, err = s.plugin.instantiate(ctx, options); err != nil {
		return err
	}
	if s.handle = s.Func(worldInterface, "handle"); s.handle == nil || !isHandle(s.handle.Type) {
		return errors.New("its mcprun:plugin/server lacks handle: func(method: string, params: string) -> result<string, error>")
	}
	if toList && box.Manifest.Capabilities.Storage && box.Files.Storage == "" {
		err = s.lendStorage()
	}
	s.listingOnly = len(options.Env) > 0 || s.scratch != ""
	return err
}

// lendStorage gives the instance an empty folder as its storage, until Close.
func (s *worldSession) lendStorage() (err error) {
	if s.scratch, err = os.MkdirTemp("", "mcprun-listing-"); err != nil {
		return err
	}
	config := s.plugin.box.Files
	config.Storage, config.Descriptors = s.scratch, s.Descriptors
	config.BeforeChange = nil // which asks after the lock of the real storage
	files, err := hostfuncs.NewFiles(config)
	if err == nil {
		_ = s.Files.Close() // nothing is open yet
		s.Files = files
	}
	return err
}

func (s *worldSession) Close() {
	if s.instance != nil {
		s.instance.Close()
	}
	if s.scratch != "" {
		_ = os.RemoveAll(s.scratch) // at worst it stays among the temporary files
	}
	*s = worldSession{plugin: s.plugin}
}

// isHandle reports whether a function has the type that Exchange relies on.
func isHandle(t *component.Type) bool {
	return hasKinds(t, component.String, component.String) && t.Elem != nil && t.Elem.Kind == component.Result &&
		hasKinds(t.Elem, component.String, component.Record) && hasKinds(t.Elem.Fields[1].Type, component.S32, component.String)
}

func hasKinds(t *component.Type, kinds ...component.Kind) bool {
	return slices.EqualFunc(t.Fields, kinds, func(f component.Field, kind component.Kind) bool { return f.Type != nil && f.Type.Kind == kind })
}

func (s *worldSession) Exchange(ctx context.Context, method string, params json.RawMessage) (*driver.Reply, error) {
	// A listing reads the resources that are its tools' pages.
	if s.instance == nil || s.listingOnly && method != driver.Discover && method != driver.ReadResource && !strings.HasSuffix(method, "/list") {
		s.Close()
		if err := s.start(ctx, false); err != nil {
			s.Close()
			return nil, err
		}
	}
	s.Enter(ctx)
	defer s.Leave()
	returned, err := s.handle.Call(method, string(driver.WithMeta(ctx, driver.OrEmpty(params))))
	if err != nil {
		return nil, s.Explain(err)
	}
	result := returned.(component.Variant)
	if text, ok := result.Value.(string); ok && len(text) <= sandbox.MaxOutput {
		return &driver.Reply{JSON: []byte(text)}, nil
	} else if ok {
		return nil, sandbox.OutputLimit()
	} else if refused := s.MemoryRefused(); refused != nil {
		return nil, refused
	}
	failure := result.Value.([]component.Value)
	return nil, &driver.Failure{Code: int64(failure[0].(int32)), Message: failure[1].(string)}
}
