package main

import (
	"container/heap"
	"math"
	"slices"
)

// A node is what a walk needs of a commit.
type node struct {
	id, tree id
	parents  []id // none at the edge of a shallow clone
	time     int64
}

func (r *repo) node(commit id) (*node, error) {
	if n := r.nodes[commit]; n != nil {
		return n, nil
	}
	c, err := r.objects.Commit(commit)
	if err != nil {
		return nil, err
	}
	n := &node{commit, c.Tree, c.Parents, c.Committer.Seconds}
	if r.nodes[commit] = n; r.shallow[commit] {
		n.parents = nil
	}
	return n, nil
}

// treeOf returns the zero ID, which is an empty tree, for the zero ID.
func (r *repo) treeOf(commit id) (id, error) {
	if commit.IsZero() {
		return commit, nil
	}
	n, err := r.node(commit)
	if err != nil {
		return id{}, err
	}
	return n.tree, nil
}

// A queue gives commits newest first, and those of one time in the order in which they came.
type queue struct {
	*repo
	items  []queued
	pushed int
}

type queued struct {
	*node
	order int
}

func (q *queue) Len() int      { return len(q.items) }
func (q *queue) Swap(i, j int) { q.items[i], q.items[j] = q.items[j], q.items[i] }
func (q *queue) Push(n any)    { q.items = append(q.items, queued{n.(*node), q.pushed}); q.pushed++ }

func (q *queue) Less(i, j int) bool {
	a, b := q.items[i], q.items[j]
	return a.time > b.time || a.time == b.time && a.order < b.order
}

func (q *queue) Pop() any {
	last := q.items[len(q.items)-1]
	q.items = q.items[:len(q.items)-1]
	return last.node
}

func (q *queue) add(commit id) error {
	n, err := q.node(commit)
	if err == nil {
		heap.Push(q, n)
	}
	return err
}

func (q *queue) next() *node { return heap.Pop(q).(*node) }

// walk visits each commit once, newest first. visit returns the parents to go on to, and whether to go on at all.
func (r *repo) walk(starts []id, visit func(*node) (parents []id, more bool, err error)) (err error) {
	q, seen := queue{repo: r}, map[id]bool{}
	for parents, more := starts, true; more && err == nil; parents, more, err = visit(q.next()) {
		for _, commit := range parents {
			if !seen[commit] {
				if err := q.add(commit); err != nil {
					return err
				}
			}
			seen[commit] = true
		}
		if q.Len() == 0 {
			return nil
		}
	}
	return err
}

// The ends of a range from which a commit is reached.
const fromLeft, fromRight, fromBoth = 1, 2, 3

// A divergence is how two commits are related.
type divergence struct {
	// reached has every commit that only one of them has, and some that both have.
	reached map[id]uint8
	// base is their newest common ancestor, or zero.
	base id
}

func (d divergence) count(end uint8) (n int) {
	for _, ends := range d.reached {
		if ends == end {
			n++
		}
	}
	return n
}

func (r *repo) diverge(left, right id) (divergence, error) {
	// A few more steps make up for a clock that was wrong, as they do in git.
	const extraSteps = 5
	d, q := divergence{reached: map[id]uint8{}}, queue{repo: r}
	mark := func(commit id, ends uint8) error {
		if d.reached[commit]&ends == ends {
			return nil
		}
		d.reached[commit] |= ends
		return q.add(commit)
	}
	err := mark(left, fromLeft)
	if err == nil {
		err = mark(right, fromRight)
	}
	var common []id
	beneath, oldest := map[id]bool{}, int64(math.MaxInt64)
	for extra := extraSteps; err == nil && q.Len() > 0 && extra > 0; {
		n := q.next()
		ends := d.reached[n.id]
		if ends == fromBoth {
			common = append(common, n.id)
		} else {
			oldest = min(oldest, n.time)
		}
		for i := 0; i < len(n.parents) && err == nil; i++ {
			beneath[n.parents[i]] = beneath[n.parents[i]] || ends == fromBoth
			err = mark(n.parents[i], ends)
		}
		if extra--; ends != fromBoth || n.time >= oldest || slices.ContainsFunc(q.items, func(item queued) bool { return d.reached[item.id] != fromBoth }) {
			extra = extraSteps
		}
	}
	if at := slices.IndexFunc(common, func(commit id) bool { return !beneath[commit] }); at >= 0 {
		d.base = common[at]
	}
	return d, err
}

// holderOf returns a test of whether a commit has another in its history. The tests share their work.
func (r *repo) holderOf(wanted id) func(tip id) (bool, error) {
	known := map[id]bool{wanted: true}
	return func(tip id) (found bool, err error) {
		var passed []id
		err = r.walk([]id{tip}, func(n *node) ([]id, bool, error) {
			holds, decided := known[n.id]
			if found = holds; decided {
				return nil, !found, nil
			}
			passed = append(passed, n.id)
			return n.parents, true, nil
		})
		if known[tip] = found; !found {
			for _, commit := range passed {
				known[commit] = false
			}
		}
		return found, err
	}
}
