package reloop

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	header      = "\x00asm\x01\x00\x00\x00"
	sectionCode = 10
)

// Rewrite returns a module that computes what wasm does.
func Rewrite(wasm []byte) ([]byte, error) {
	sections, ok := bytes.CutPrefix(wasm, []byte(header))
	if !ok {
		return nil, errors.New("not a WebAssembly module")
	}
	out := []byte(header)
	for r := (&reader{data: sections}); len(r.data) > 0; {
		id, content := r.byte(), r.take(r.number())
		if id == sectionCode && r.err == nil {
			content, r.err = rewriteCode(content)
		}
		if r.err != nil {
			return nil, r.err
		}
		out = appendSized(append(out, id), content)
	}
	return out, nil
}

func rewriteCode(section []byte) ([]byte, error) {
	r := &reader{data: section}
	count := r.number()
	out := binary.AppendUvarint(nil, uint64(count))
	for i := range count {
		body := r.take(r.number())
		f, err := parse(body)
		if err = errors.Join(r.err, err); err != nil {
			return nil, fmt.Errorf("function body %d: %w", i, err)
		}
		if f != nil {
			body = f.encode()
		}
		out = appendSized(out, body)
	}
	return out, nil
}

func appendSized(out, content []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(content))), content...)
}
