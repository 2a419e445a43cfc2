package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

const (
	graphURI = "memory://knowledge-graph"
	// largeView is the size past which a second encoding costs real time and memory.
	largeView = 1000
)

type (
	entityList struct {
		Entities []Entity `json:"entities" description:"The entities."`
	}
	relationList struct {
		Relations []Relation `json:"relations" description:"The relations."`
	}
	additionList struct {
		Observations []Addition `json:"observations" description:"The facts to add, by entity."`
	}
	addedList struct {
		Results []Added `json:"results"`
	}
	deletionList struct {
		Deletions []Deletion `json:"deletions" description:"The facts to remove, by entity."`
	}
	entityNames struct {
		EntityNames []string `json:"entityNames" description:"The exact names of the entities, from search_nodes."`
	}
	nodeNames struct {
		Names []string `json:"names" description:"The exact names of the entities, from search_nodes."`
	}
	search struct {
		Query string `json:"query" description:"Text to find in names, types and observations, in any letter case. It is matched as one piece, so keep it to a word or two."`
	}
	deleted struct {
		Success bool   `json:"success"`
		Message string `json:"message"`
	}
)

func init() {
	addWritingTools()
	addReadingTools()
	mcprun.AddResource(mcprun.Resource{
		URI: graphURI, Name: "knowledge-graph", Title: "Knowledge graph",
		Description: "Everything in the memory.", MIMEType: "application/json",
	}, func(context.Context) (string, error) {
		g, err := stored().load()
		if err != nil {
			return "", err
		}
		return g.whole().text(), nil
	})
}

func addWritingTools() {
	tool := func(name, title, description string) mcprun.Tool {
		return mcprun.Tool{Name: name, Title: title, Description: description, Risk: mcprun.RiskWrite, Idempotent: true}
	}
	addTool(tool("create_entities", "Remember things",
		"Stores new entities with facts about them, and returns those that were new. Use it when you learn of a person, project or thing worth remembering. A name that exists is skipped: extend it with add_observations."),
		func(g *graph, in entityList) (entityList, error) {
			return entityList{g.createEntities(in.Entities)}, nil
		})
	addTool(tool("create_relations", "Relate things",
		"Stores directed relations between entities, and returns those that were new. Use it when you learn how two things are connected."),
		func(g *graph, in relationList) (relationList, error) {
			return relationList{g.createRelations(in.Relations)}, nil
		})
	addTool(tool("add_observations", "Add facts",
		"Adds facts to existing entities, and returns those that were new. Use it when you learn more about something already stored. If an entity does not exist, nothing is added."),
		func(g *graph, in additionList) (addedList, error) {
			added, err := g.addObservations(in.Observations)
			return addedList{added}, err
		})
	addTool(tool("delete_entities", "Forget things",
		"Deletes entities with their facts and every relation that touches them. Use it when the user wants something forgotten entirely. Unknown names are ignored."),
		func(g *graph, in entityNames) (deleted, error) {
			g.deleteEntities(in.EntityNames)
			return deleted{true, "Entities deleted successfully"}, nil
		})
	addTool(tool("delete_observations", "Forget facts",
		"Removes facts from entities and keeps the entities. Use it when a stored fact is wrong or out of date."),
		func(g *graph, in deletionList) (deleted, error) {
			g.deleteObservations(in.Deletions)
			return deleted{true, "Observations deleted successfully"}, nil
		})
	addTool(tool("delete_relations", "Forget relations",
		"Removes relations and keeps the entities. Use it when two things are no longer connected that way."),
		func(g *graph, in relationList) (deleted, error) {
			g.deleteRelations(in.Relations)
			return deleted{true, "Relations deleted successfully"}, nil
		})
}

func addReadingTools() {
	tool := func(name, title, description string) mcprun.Tool {
		return mcprun.Tool{Name: name, Title: title, Description: description, Risk: mcprun.RiskRead, Idempotent: true}
	}
	addTool(tool("read_graph", "Read all memory",
		"Returns every entity and relation. Use it when the user asks for all that is remembered; search_nodes costs far less on a large memory."),
		func(g *graph, _ struct{}) (View, error) { return g.whole(), nil })
	addTool(tool("search_nodes", "Search memory",
		"Returns the entities whose name, type or facts contain a text, with their relations. Use it when you need to recall what is known about a topic."),
		func(g *graph, in search) (View, error) { return g.search(in.Query), nil })
	addTool(tool("open_nodes", "Recall things",
		"Returns entities by exact name, with their relations. Use it when you know the names, such as to follow a relation."),
		func(g *graph, in nodeNames) (View, error) { return g.open(in.Names), nil })
}

// addTool offers run as a tool that answers only once its changes are on disk.
func addTool[In, Out any](tool mcprun.Tool, run func(*graph, In) (Out, error)) {
	tool.OutputSchema = mcprun.SchemaOf[Out]()
	mcprun.AddTool(tool, func(ctx context.Context, in In) (*mcprun.Result, error) {
		file := stored()
		g, err := file.load()
		if err != nil {
			return nil, err
		}
		out, err := run(g, in)
		if err != nil {
			return nil, err
		}
		if changed, err := file.save(); err != nil {
			return nil, err
		} else if changed {
			mcprun.ResourceUpdated(ctx, graphURI)
		}
		result := &mcprun.Result{Content: []mcprun.Content{mcprun.Text(asText(out))}, Structured: out}
		if view, ok := any(out).(View); ok && len(view.Entities)+len(view.Relations) > largeView {
			result.Structured = nil // the host reads it from the text
		}
		if len(g.damaged) > 0 {
			result.Content = append(result.Content, mcprun.Text(damageNotice(g.damaged, g.kept)))
		}
		return result, nil
	})
}

// asText gives a result's text in the shape that the reference server's has.
func asText(out any) string {
	switch result := out.(type) {
	case View:
		return result.text()
	case deleted:
		return result.Message
	case entityList:
		out = result.Entities
	case relationList:
		out = result.Relations
	case addedList:
		out = result.Results
	}
	return encode(out, "  ")
}

func damageNotice(lines []int, kept []string) string {
	where := fmt.Sprintf("line %d of %s is", lines[0], fileName)
	if len(lines) > 1 {
		where = fmt.Sprintf("line %d of %s and %d more are", lines[0], fileName, len(lines)-1)
	}
	cause := ""
	if slices.ContainsFunc(kept, func(line string) bool { return !utf8.ValidString(line) || strings.Contains(line, "\x00") }) {
		cause = " or not in UTF-8"
	}
	return "Warning: " + where + " damaged" + cause + ": skipped here, and kept in the file for the user to repair. `mcprun storage memory` prints its folder."
}

var current file

func stored() *file {
	if path := filepath.Join(mcprun.StorageDir(), fileName); current.path != path {
		current = file{path: path}
	}
	return &current
}

func main() {}
