package admit

// Outline returns the module with a trap for the body of every function and,
// where it can, with its data moved to an Image. It has all that a runtime needs
// beside the module's compiled code, and is much quicker to load.
func (m *Module) Outline() ([]byte, Image) {
	out, image := []byte(header), Image(nil)
	for r := (reader{data: m.Wasm, pos: len(header)}); r.left() > 0; {
		id, content := r.byte(), r.bytes(r.u32())
		switch {
		case id == sectionCode:
			bodies := (&reader{data: content}).u32()
			content = appendU32(nil, bodies)
			for range bodies {
				content = append(content, 3, 0, opUnreachable, opEnd)
			}
		case id == sectionData && m.plainData:
			image, content = content, nil
		}
		out = appendSection(out, id, content)
	}
	return out, image
}

// An Image is the data that a module's memory starts with. It may be empty.
type Image []byte

// CopyTo fills a new memory of the module that the image came from.
func (image Image) CopyTo(memory []byte) {
	// It is a data section whose segments are all: 0 i32.const ADDRESS end BYTES.
	r := reader{data: image}
	for range r.u32() {
		r.bytes(2)
		address := uint32(r.signed(32))
		r.byte()
		copy(memory[address:], r.bytes(r.u32()))
	}
}
