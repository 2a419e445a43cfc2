package object

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
)

// Repair finds the objects by searching the file, where the last of each number
// counts. It does so only once, and reports whether this was the time.
func (f *File) Repair() bool {
	if f.Repaired || f.err != nil {
		return false
	}
	f.Repaired, f.places = true, map[int]place{}
	f.forget()
	trailers := f.search()
	var packs []int
	var catalog any
	numbers := slices.SortedFunc(maps.Keys(f.places), func(a, b int) int { return cmp.Compare(f.places[a].offset, f.places[b].offset) })
	for _, number := range numbers {
		switch v := f.value(ref{number: number}); {
		case v.Key("Type").Name() == "XRef":
			trailers = append(trailers, v.dict())
		case v.Key("Type").Name() == "ObjStm":
			packs = append(packs, number)
		case v.Key("Filter").Name() == "Standard" && v.Key("U").Exists(): // in case the trailer was cut off
			trailers = slices.Insert(trailers, 0, dict{"Encrypt": ref{number: number}})
		}
	}
	if f.trailer == nil {
		f.trailer = dict{}
		for _, trailer := range trailers {
			maps.Copy(f.trailer, trailer)
		}
		f.unlock()
	}
	f.placePacked(packs)
	if !f.Root().Key("Pages").IsDict() {
		for _, v := range f.OfType("Catalog") {
			catalog = v.v
		}
		f.trailer["Root"] = catalog
	}
	return true
}

// placePacked notes the objects in object streams, unless a plain one comes later in the file.
func (f *File) placePacked(packs []int) {
	for _, number := range packs {
		at := f.places[number].offset
		for packed := range f.openPack(number).offsets {
			if f.places[packed].offset < at && f.err == nil {
				f.put(packed, place{pack: number})
			}
		}
	}
	clear(f.objects)
}

// OfType returns all the dictionaries of a type, in the order of their numbers.
func (f *File) OfType(kind string) (found []Value) {
	for _, number := range slices.Sorted(maps.Keys(f.places)) {
		if v := f.value(ref{number: number}); v.Key("Type").Name() == kind {
			found = append(found, v)
		}
	}
	return found
}

// search notes where each "12 0 obj" is, and returns the trailers.
func (f *File) search() (trailers []dict) {
	f.find(0, "obj", func(before []byte, offset int64) bool {
		rest := before
		for _, skipped := range []string{" \t\r\n", "0123456789", " \t\r\n", "0123456789"} {
			rest = bytes.TrimRight(rest, skipped)
		}
		l := Lexer{Data: before, At: len(rest)}
		if first, number := l.Next(), l.Number; first == Number && l.Next() == Number && number < maxObjects {
			f.put(int(number), place{offset: offset - int64(len(before)-len(rest))})
		}
		return f.err == nil
	})
	f.find(0, "trailer", func(_ []byte, offset int64) bool {
		var trailer dict
		f.lexAt(offset+int64(len("trailer")), func(l *Lexer) { trailer, _ = l.object(l.Next()).(dict) })
		trailers = append(trailers, trailer)
		return f.err == nil
	})
	return trailers
}

// find calls each with the offset of every occurrence of word, and the few
// bytes before it, for as long as each returns true.
func (f *File) find(from int64, word string, each func(before []byte, offset int64) bool) {
	const context, maxChunk = 32, 1 << 20
	for chunk := int64(4 << 10); from < f.size && f.err == nil; from, chunk = from+chunk, min(2*chunk, maxChunk) {
		start := max(from-context, 0)
		data := f.read(start, from-start+chunk+int64(len(word))-1)
		for at := int(from - start); at < len(data); at += len(word) {
			i := bytes.Index(data[at:], []byte(word))
			if i < 0 {
				break
			}
			if at += i; !each(data[max(at-context, 0):at], start+int64(at)) {
				return
			}
		}
	}
}
