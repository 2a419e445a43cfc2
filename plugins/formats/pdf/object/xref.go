package object

import (
	"bytes"
	"fmt"
)

// maxPlaces is as many objects as a plugin's memory has room to index.
const maxPlaces = 2_000_000

// readCrossReferences follows the chain from the end of the file, newest first.
func (f *File) readCrossReferences() bool {
	const tailLength = 2048
	f.places = map[int]place{}
	tail := f.read(max(f.size-tailLength, 0), tailLength)
	at := bytes.LastIndex(tail, []byte("startxref"))
	l := Lexer{Data: tail, At: at + len("startxref")}
	if at < 0 || l.Next() != Number {
		return false
	}
	seen := map[float64]bool{}
	for pending := []float64{l.Number}; len(pending) > 0; {
		offset := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[offset] {
			continue
		}
		seen[offset] = true
		trailer := f.readSection(int64(offset))
		if trailer == nil {
			f.trailer = nil
			return false
		}
		if f.trailer == nil {
			f.trailer = trailer
		}
		for _, key := range []string{"Prev", "XRefStm"} {
			if next, _ := trailer[key].(float64); next > 0 {
				pending = append(pending, next)
			}
		}
	}
	f.forget()
	return true
}

func (f *File) put(number int, at place) {
	if f.places[number] = at; len(f.places) > maxPlaces {
		_ = f.orElse(fmt.Errorf("it has over %d objects", maxPlaces))
	}
}

// note records a place unless a newer section has one. A deletion does not
// count, since a hybrid file's table marks its packed objects as deleted.
func (f *File) note(number int, at place) {
	if _, known := f.places[number]; !known && at != (place{}) && number < maxObjects && f.err == nil {
		f.put(number, at)
	}
}

func (f *File) readSection(offset int64) (trailer dict) {
	if l := (Lexer{Data: f.read(offset, 64)}); l.Next() == Number {
		v, _ := f.parseAt(offset)
		return f.readStreamSection(f.value(v))
	}
	f.lexAt(offset, func(l *Lexer) {
		if trailer = nil; l.Next() == Keyword && l.Is("xref") && f.readTable(l) {
			trailer, _ = l.object(l.Next()).(dict)
		}
	})
	return trailer
}

func (f *File) readTable(l *Lexer) bool {
	for l.Next() == Number {
		first := int(min(l.Number, maxObjects))
		l.Next()
		for i := range int(min(l.Number, maxObjects)) {
			kind, offset := l.Next(), l.Number
			if kind != Number || l.Next() != Number || l.Next() != Keyword {
				return false
			}
			if l.Is("n") {
				f.note(first+i, place{offset: int64(offset)})
			}
		}
	}
	return l.Is("trailer")
}

func (f *File) readStreamSection(v Value) dict {
	var widths [3]int
	width := 0
	for i := range widths {
		widths[i] = min(max(v.Key("W").Index(i).Int(), 0), 8)
		width += widths[i]
	}
	if width == 0 || !v.IsStream() {
		return nil
	}
	data, index := v.Bytes(), v.Key("Index").Or(f.value(array{0.0, float64(v.Key("Size").Int())}))
	for i := 0; i < index.Len(); i += 2 {
		first := index.Index(i).Int()
		for n := range min(index.Index(i+1).Int(), len(data)/width) {
			var fields [3]int64
			for j, w := range widths {
				for _, c := range data[:w] {
					fields[j] = fields[j]<<8 | int64(c)
				}
				data = data[w:]
			}
			if fields[0] == 1 || widths[0] == 0 {
				f.note(first+n, place{offset: fields[1]})
			} else if fields[0] == 2 {
				f.note(first+n, place{pack: int(fields[1] % maxObjects)})
			}
		}
	}
	return v.dict()
}
