package main

import (
	"fmt"
	"slices"
)

// An Entity is a thing that is remembered.
type Entity struct {
	Name         string   `json:"name" description:"The entity's name, which identifies it."`
	EntityType   string   `json:"entityType" description:"What kind of thing it is, such as person or project."`
	Observations []string `json:"observations" description:"Facts about it, one short statement each."`
}

// A Relation leads from one entity to another.
type Relation struct {
	From         string `json:"from" description:"The name of the entity that the relation starts at."`
	To           string `json:"to" description:"The name of the entity that it leads to."`
	RelationType string `json:"relationType" description:"The relation in the active voice, such as works_at."`
}

// An Addition is new facts for an entity.
type Addition struct {
	EntityName string   `json:"entityName" description:"The name of an existing entity."`
	Contents   []string `json:"contents" description:"The facts to add."`
}

// Added says which facts of an Addition were new.
type Added struct {
	EntityName        string   `json:"entityName"`
	AddedObservations []string `json:"addedObservations"`
}

// A Deletion is facts to take from an entity.
type Deletion struct {
	EntityName   string   `json:"entityName" description:"The name of the entity."`
	Observations []string `json:"observations" description:"The facts to remove, exactly as stored."`
}

// Each record keeps its line of the file, so saving encodes only what changed.
type (
	entityRecord struct {
		Entity
		line   string
		folded string // its text for searching, if that goes beyond ASCII
	}
	relationRecord struct {
		Relation
		line string
	}
)

// A graph is the file's contents. It keeps no index: one pass over 100,000
// records takes milliseconds, and less than building an index would.
type graph struct {
	entities  []entityRecord
	relations []relationRecord
	kept      []string // lines that are damaged or of an unknown type
	damaged   []int    // the line numbers of the damaged ones
	irregular bool     // whether the file has other than one record on each line

	appended []string // unsaved lines that only add to the file
	edited   bool     // whether an unsaved change alters existing lines
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// named finds the first entity of each name; those that do not exist are nil.
func (g *graph) named(names []string) map[string]*entityRecord {
	wanted, found := setOf(names), map[string]*entityRecord{}
	for i := range g.entities {
		if e := &g.entities[i]; wanted[e.Name] && found[e.Name] == nil {
			found[e.Name] = e
		}
	}
	return found
}

func pluck[T any](items []T, name func(T) string) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return names
}

func (g *graph) createEntities(entities []Entity) []Entity {
	existing := g.named(pluck(entities, func(e Entity) string { return e.Name }))
	created := []Entity{}
	for _, e := range entities {
		if existing[e.Name] == nil {
			record := newEntityRecord(e)
			g.entities = append(g.entities, record)
			g.appended = append(g.appended, record.line)
			created = append(created, record.Entity)
		}
	}
	return created
}

func (g *graph) createRelations(relations []Relation) []Relation {
	missing := setOf(relations)
	for i := range g.relations {
		delete(missing, g.relations[i].Relation)
	}
	created := []Relation{}
	for _, r := range relations {
		if missing[r] {
			record := newRelationRecord(r)
			g.relations = append(g.relations, record)
			g.appended = append(g.appended, record.line)
			created = append(created, r)
		}
	}
	return created
}

// addObservations changes nothing unless every entity exists.
func (g *graph) addObservations(additions []Addition) ([]Added, error) {
	entities := g.named(pluck(additions, func(a Addition) string { return a.EntityName }))
	for _, a := range additions {
		if entities[a.EntityName] == nil {
			return nil, fmt.Errorf("entity with name %s not found: create it first with create_entities; nothing was added", a.EntityName)
		}
	}
	results, known := []Added{}, map[*entityRecord]map[string]bool{}
	for _, a := range additions {
		e := entities[a.EntityName]
		if known[e] == nil {
			known[e] = setOf(e.Observations)
		}
		fresh := slices.DeleteFunc(append([]string{}, a.Contents...), func(o string) bool { return known[e][o] })
		for _, o := range fresh {
			known[e][o] = true
			g.observe(e, append(e.Observations, o))
		}
		results = append(results, Added{a.EntityName, fresh})
	}
	return results, nil
}

func (g *graph) observe(e *entityRecord, observations []string) {
	e.Observations, e.line, e.folded, g.edited = observations, "", "", true
}

func (g *graph) deleteObservations(deletions []Deletion) {
	unwanted := map[string][]string{}
	for _, d := range deletions {
		unwanted[d.EntityName] = append(unwanted[d.EntityName], d.Observations...)
	}
	for name, e := range g.named(pluck(deletions, func(d Deletion) string { return d.EntityName })) {
		gone := setOf(unwanted[name])
		if left := slices.DeleteFunc(e.Observations, func(o string) bool { return gone[o] }); len(left) < len(e.Observations) {
			g.observe(e, left)
		}
	}
}

func (g *graph) deleteEntities(names []string) {
	gone, before := setOf(names), len(g.entities)+len(g.relations)
	g.entities = slices.DeleteFunc(g.entities, func(e entityRecord) bool { return gone[e.Name] })
	g.relations = slices.DeleteFunc(g.relations, func(r relationRecord) bool { return gone[r.From] || gone[r.To] })
	g.edited = g.edited || len(g.entities)+len(g.relations) < before
}

func (g *graph) deleteRelations(relations []Relation) {
	gone, before := setOf(relations), len(g.relations)
	g.relations = slices.DeleteFunc(g.relations, func(r relationRecord) bool { return gone[r.Relation] })
	g.edited = g.edited || len(g.relations) < before
}

func (g *graph) whole() View {
	view := View{make([]Entity, len(g.entities)), make([]Relation, len(g.relations))}
	for i := range g.entities {
		view.Entities[i] = g.entities[i].Entity
	}
	for i := range g.relations {
		view.Relations[i] = g.relations[i].Relation
	}
	return view
}

// around returns the entities that match, with every relation that touches one.
func (g *graph) around(matches func(*entityRecord) bool) View {
	view, names := View{[]Entity{}, []Relation{}}, map[string]bool{}
	for i := range g.entities {
		if e := &g.entities[i]; matches(e) {
			view.Entities = append(view.Entities, e.Entity)
			names[e.Name] = true
		}
	}
	for i := range g.relations {
		if r := &g.relations[i]; names[r.From] || names[r.To] {
			view.Relations = append(view.Relations, r.Relation)
		}
	}
	return view
}

func (g *graph) open(names []string) View {
	wanted := setOf(names)
	return g.around(func(e *entityRecord) bool { return wanted[e.Name] })
}
