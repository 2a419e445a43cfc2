package component

import "errors"

// A handle is an entry in a component instance's table.
type handle struct {
	// typ is nil in a free entry.
	typ *resourceType
	// object is the host's resource, and rep a guest's.
	object Value
	rep    uint32
	// lends counts the calls in progress that have borrowed it.
	lends uint32
	// borrower is nil if the handle owns its resource.
	borrower *task
}

// A table has one component instance's handles. The index 0 is never used.
type table struct {
	slots []handle
	free  []uint32
}

func (t *table) dropAll() {
	slots := t.slots
	*t = table{}
	// In reverse, since a resource is usually made after those that it depends on.
	for i := len(slots) - 1; i > 0; i-- {
		if slots[i].borrower == nil {
			drop(slots[i].object)
		}
	}
}

func drop(object Value) {
	if d, ok := object.(Dropper); ok {
		d.Drop()
	}
}

func (in *Instance) addHandle(h *home, entry handle) uint32 {
	t := &in.homes[h.index].table
	if last := len(t.free) - 1; last >= 0 {
		index := t.free[last]
		t.slots[index], t.free = entry, t.free[:last]
		return index
	}
	// Entries count, not live handles: a table does not shrink.
	if in.handles++; in.handles > maxHandles {
		in.failf("it passed the limit of %d handles to resources; drop those that are no longer needed", maxHandles)
	}
	if t.slots == nil {
		t.slots = make([]handle, 1, 16)
	}
	t.slots = append(t.slots, entry)
	return uint32(len(t.slots) - 1)
}

// handle returns an entry, until the table next changes.
func (in *Instance) handle(h *home, typ *resourceType, index uint32) *handle {
	slots := in.homes[h.index].slots
	if uint64(index) >= uint64(len(slots)) || slots[index].typ == nil {
		in.failf("it used the unknown handle %d", index)
	}
	if slots[index].typ != typ {
		in.failf("it used handle %d as another type of resource", index)
	}
	return &slots[index]
}

func (in *Instance) removeHandle(h *home, typ *resourceType, index uint32) handle {
	entry := in.handle(h, typ, index)
	if entry.lends > 0 {
		in.failf("it gave up handle %d while that was lent", index)
	}
	removed, t := *entry, &in.homes[h.index].table
	*entry, t.free = handle{}, append(t.free, index)
	return removed
}

func (in *Instance) dropHandle(h *home, typ *resourceType, index uint32) {
	switch entry := in.removeHandle(h, typ, index); {
	case entry.borrower != nil:
		entry.borrower.borrows--
	case typ.home == nil:
		drop(entry.object)
	default:
		in.destroy(typ, entry.rep, h)
	}
}

func (in *Instance) destroy(typ *resourceType, rep uint32, caller *home) {
	in.enter(typ.home, caller, true)
	if typ.destructor != nil {
		in.callCore(typ.destructor, []uint64{uint64(rep)})
	}
	in.enter(typ.home, caller, false)
}

// A Resource is the host's handle to a resource that a component defines.
// Passing it as an own gives it up.
type Resource struct {
	in  *Instance
	typ *resourceType
	rep uint32
	// gone is set once it is dropped or given up.
	gone bool
}

// Drop runs the resource's destructor, between the instance's Enter and Leave.
func (r *Resource) Drop() (err error) {
	switch {
	case r.in.trap != nil:
		return r.in.trap
	case r.gone:
		return errors.New("the resource has been dropped or given up")
	}
	defer r.in.catch(&err)
	r.gone = true
	r.in.destroy(r.typ, r.rep, nil)
	return nil
}

func (c *codec) liftHandle(t *Type, index uint32) Value {
	typ := c.home.resources[t.Elem.resource]
	entry := *c.in.handle(c.home, typ, index)
	switch {
	case t.Kind == Borrow:
		c.in.handle(c.home, typ, index).lends++
		c.lent = append(c.lent, index)
	case entry.borrower != nil:
		c.in.failf("it gave away handle %d, which it had only borrowed", index)
	default:
		c.in.removeHandle(c.home, typ, index)
		c.taken = append(c.taken, entry.object)
	}
	if typ.home == nil {
		return entry.object
	}
	return &Resource{in: c.in, typ: typ, rep: entry.rep}
}

func (c *codec) lowerHandle(t *Type, v Value) uint32 {
	entry := handle{typ: c.home.resources[t.Elem.resource], object: v}
	if entry.typ.home != nil {
		r, ok := v.(*Resource)
		if !ok || r == nil || r.in != c.in || r.typ != entry.typ || r.gone {
			c.mismatch(t, v)
		}
		entry.object, entry.rep, r.gone = nil, r.rep, t.Kind == Own
	} else if v == nil {
		c.mismatch(t, v)
	}
	if t.Kind == Borrow {
		if entry.typ.home == c.home {
			return entry.rep // its own component needs no handle
		}
		entry.borrower = c.task
		c.task.borrows++
	}
	index := c.in.addHandle(c.home, entry)
	if t.Kind == Own {
		c.given++
	}
	return index
}

// dropStranded is deferred while values are lifted. After a trap, it drops the
// host's resources that have left their table and reached no one.
func (c *codec) dropStranded() {
	if c.in.trap != nil {
		for _, object := range c.taken {
			drop(object)
		}
	}
}

// dropUngiven drops the host's resources in v that did not reach a table before a trap.
func (c *codec) dropUngiven(t *Type, v Value) {
	if t == nil || !t.resources {
		return
	}
	if t.Kind == Own {
		if c.given--; c.given < 0 {
			drop(v)
		}
		return
	}
	switch v := v.(type) {
	case Variant:
		if i, ok := t.findCase(v.Case); ok && t.Kind.hasCases() {
			c.dropUngiven(t.Fields[i].Type, v.Value)
		}
	case []Value:
		for i, part := range v {
			if t.Kind == List || t.Kind == Map {
				c.dropUngiven(t.Elem, part)
			} else if i < len(t.Fields) {
				c.dropUngiven(t.Fields[i].Type, part)
			}
		}
	}
}
