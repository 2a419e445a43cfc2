package main

import (
	"cmp"
	"path"
	"slices"

	"github.com/mcprun/mcprun/plugins/git/internal/linediff"
)

const (
	// These are git's: half of a file has to be the same, or three quarters if that
	// lets two files of one name be paired without a look at the others.
	minSimilarity, minForSameName = linediff.Identical / 2, linediff.Identical * 3 / 4
	// maxPairs is git's diff.renameLimit, squared.
	maxPairs = 1000 * 1000
	// maxSketched bounds what is read to find renames, and so the time and memory that it takes.
	maxSketched = 64 << 20
)

// A pairing finds which of the added files are deleted ones under a new name.
type pairing struct {
	*repo
	changes        []change
	deleted, added []int // their places in changes, while they are unpaired
	paired         map[int]bool
	sketches       map[int]*linediff.Sketch
	read           int
}

// findRenames joins deletions and additions as git does. The files of the work tree must have been hashed.
func (r *repo) findRenames(changes []change) []change {
	p := pairing{repo: r, changes: changes, paired: map[int]bool{}, sketches: map[int]*linediff.Sketch{}}
	for i, c := range changes {
		if c.conflict == 0 && !c.new.present() {
			p.deleted = append(p.deleted, i)
		} else if c.conflict == 0 && !c.old.present() {
			p.added = append(p.added, i)
		}
	}
	for _, step := range []func(){p.pairIdentical, p.pairByName, p.pairSimilar} {
		if len(p.deleted) > 0 && len(p.added) > 0 {
			step()
		}
		p.deleted = slices.DeleteFunc(p.deleted, func(i int) bool { return p.paired[i] })
		p.added = slices.DeleteFunc(p.added, func(i int) bool { return p.paired[i] })
	}
	kept := changes[:0]
	for i, c := range changes {
		if !p.paired[i] || c.new.present() {
			kept = append(kept, c)
		}
	}
	return kept
}

func (p *pairing) pair(from, to, similarity int) {
	if !p.paired[from] && !p.paired[to] {
		p.paired[from], p.paired[to] = true, true
		p.changes[to].old, p.changes[to].similarity = p.changes[from].old, similarity
	}
}

func (p *pairing) base(i int) string { return path.Base(p.changes[i].name()) }

func (p *pairing) pairIdentical() {
	const maxTried = 100 // of the files with the same contents, as in git
	sources := map[id][]int{}
	for _, i := range p.deleted {
		sources[p.changes[i].old.id] = append(sources[p.changes[i].old.id], i)
	}
	for _, to := range p.added {
		added, best := p.changes[to].new, -1
		same := sources[added.id]
		for at, from := range same[:min(len(same), maxTried)] {
			if p.changes[from].old.sameKind(added) && (best < 0 || p.base(from) == p.base(to) && p.base(same[best]) != p.base(to)) {
				best = at
			}
		}
		if best >= 0 {
			p.pair(same[best], to, linediff.Identical)
			copy(same[1:], same[:best])
			sources[added.id] = same[1:]
		}
	}
}

func (p *pairing) pairByName() {
	unique := func(list []int) map[string]int {
		places := map[string]int{}
		for _, i := range list {
			if _, again := places[p.base(i)]; again {
				places[p.base(i)] = -1
			} else {
				places[p.base(i)] = i
			}
		}
		return places
	}
	sources, targets := unique(p.deleted), unique(p.added)
	for _, from := range p.deleted {
		if to, ok := targets[p.base(from)]; ok && to >= 0 && sources[p.base(from)] >= 0 {
			if similarity := p.similarity(from, to); similarity >= minForSameName {
				p.pair(from, to, similarity)
			}
		}
	}
}

func (p *pairing) pairSimilar() {
	const keptForEach = 4
	if len(p.deleted)*len(p.added) > maxPairs {
		p.note("Too many files were added and deleted to look for renames with changes.")
		return
	}
	type candidate struct{ from, to, score int }
	better := func(a, b candidate) int { return cmp.Compare(b.score, a.score) }
	var all []candidate
	for _, to := range p.added {
		var found []candidate
		for _, from := range p.deleted {
			if c := (candidate{from, to, 2 * p.similarity(from, to)}); c.score >= 2*minSimilarity {
				if p.base(from) == p.base(to) {
					c.score++ // which only breaks a tie
				}
				found = append(found, c)
			}
		}
		slices.SortStableFunc(found, better)
		all = append(all, found[:min(len(found), keptForEach)]...)
	}
	slices.SortStableFunc(all, better)
	for _, c := range all {
		p.pair(c.from, c.to, c.score/2)
	}
}

func (p *pairing) similarity(from, to int) int {
	if a, b := p.sketch(from, p.changes[from].old), p.sketch(to, p.changes[to].new); a != nil && b != nil {
		return a.Similarity(b)
	}
	return 0
}

// sketch returns nil for what cannot be compared.
func (p *pairing) sketch(i int, s side) *linediff.Sketch {
	sketch, known := p.sketches[i]
	if known || !s.isFile() {
		return sketch
	}
	if p.read > maxSketched {
		p.note("The added and deleted files are too large to look for all renames with changes.")
	} else if text, ok, err := p.textOf(s); ok && err == nil {
		sketch, p.read = linediff.NewSketch(text), p.read+len(text)
	}
	p.sketches[i] = sketch
	return sketch
}
