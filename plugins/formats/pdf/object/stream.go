package object

import (
	"bytes"
	"compress/flate"
	"encoding/ascii85"
	"errors"
	"fmt"
	"io"

	"github.com/hhrutter/lzw"
)

// maxStream is the most that one stream may hold, packed or unpacked. Pictures are never read.
const maxStream = 48 << 20

var errLongStream = fmt.Errorf("it looks like a decompression bomb: one of its streams unpacks to over %d MiB", maxStream>>20)

// Bytes returns a stream's data, or as much of it as can be decoded.
func (v Value) Bytes() []byte {
	s, ok := v.v.(*stream)
	if !ok {
		return nil
	}
	f := v.file
	data := f.read(s.start, min(f.lengthOf(v, s.start), maxStream))
	if f.crypt != nil && v.Key("Type").Name() != "XRef" && v.Key("Filter").Index(0).Or(v.Key("Filter")).Name() != "Crypt" {
		data = f.crypt.decrypt(f.crypt.streams, s.of, data)
	}
	all, i := v.Key("DecodeParms").Or(v.Key("DP")), 0
	for filter := range v.Key("Filter").Each {
		parameters := all
		if all.Len() > 0 {
			parameters = all.Index(i)
		}
		var err error
		if data, err = f.decode(filter.Name(), parameters, data); errors.Is(err, errLongStream) {
			_ = f.orElse(err)
		} else if err != nil {
			f.Damaged++
		}
		if i++; !f.Spend(len(data)) {
			return nil
		}
	}
	return data
}

// lengthOf believes a stream's Length only if the stream ends there.
func (f *File) lengthOf(v Value, start int64) int64 {
	length := int64(v.Key("Length").Int())
	if length >= 0 && bytes.HasPrefix(bytes.TrimLeft(f.read(start+length, 16), "\x00 \t\r\n"), []byte("end")) {
		return length
	}
	length = f.size - start
	f.find(start, "endstream", func(_ []byte, offset int64) bool {
		length = offset - start
		return false
	})
	return length
}

func (f *File) decode(filter string, parameters Value, data []byte) ([]byte, error) {
	var err error
	switch filter {
	case "FlateDecode", "Fl":
		data, err = f.inflate(data)
		return unpredict(data, parameters), err
	case "LZWDecode", "LZW":
		early := parameters.Key("EarlyChange")
		data, err = readAll(lzw.NewReader(bytes.NewReader(data), !early.Exists() || early.Int() == 1), len(data))
		return unpredict(data, parameters), err
	case "ASCII85Decode", "A85":
		data, _, _ = bytes.Cut(bytes.TrimPrefix(data, []byte("<~")), []byte("~"))
		return readAll(ascii85.NewDecoder(bytes.NewReader(data)), len(data)/4)
	case "ASCIIHexDecode", "AHx":
		data, _ = appendHex(nil, data)
		return data, nil
	case "RunLengthDecode", "RL":
		return runLength(data)
	case "Crypt":
		return data, nil
	}
	return nil, errors.ErrUnsupported
}

// inflate leaves out zlib's checksum, which many writers get wrong.
func (f *File) inflate(data []byte) ([]byte, error) {
	const header = 2
	if len(data) <= header {
		return nil, nil
	}
	source := bytes.NewReader(data[header:])
	if f.inflater == nil {
		f.inflater = flate.NewReader(source)
	} else if err := f.inflater.(flate.Resetter).Reset(source, nil); err != nil {
		return nil, err
	}
	return readAll(f.inflater, len(data))
}

func readAll(r io.Reader, packed int) ([]byte, error) {
	data := make([]byte, 0, min(5*packed+512, maxStream+1))
	for {
		n, err := r.Read(data[len(data):cap(data)])
		switch data = data[:len(data)+n]; {
		case len(data) > maxStream:
			return nil, errLongStream
		case errors.Is(err, io.EOF):
			return data, nil
		case err != nil:
			return data, err
		case len(data) == cap(data):
			data = append(make([]byte, 0, min(3*len(data), maxStream+1)), data...)
		}
	}
}

func runLength(data []byte) (plain []byte, err error) {
	for len(data) > 1 && data[0] != 128 {
		if n := int(data[0]); n < 128 {
			n = min(n+2, len(data))
			plain, data = append(plain, data[1:n]...), data[n:]
		} else {
			plain, data = append(plain, bytes.Repeat(data[1:2], 257-n)...), data[2:]
		}
		if len(plain) > maxStream {
			return nil, errLongStream
		}
	}
	return plain, nil
}

// unpredict undoes the filter that PNG or TIFF puts on each row, in place.
func unpredict(data []byte, parameters Value) []byte {
	const tiff, png = 2, 10
	predictor := parameters.Key("Predictor").Int()
	if predictor < tiff {
		return data
	}
	bits := min(max(parameters.Key("Colors").Int(), 1), 32) * min(parameters.Key("BitsPerComponent").Or(Value{v: 8.0}).Int(), 16)
	width, pixel := (min(max(parameters.Key("Columns").Int(), 1), 1<<20)*max(bits, 1)+7)/8, max(bits/8, 1)
	plain, above := data[:0], make([]byte, width)
	for len(data) > 0 {
		kind := byte(1)
		if predictor >= png {
			kind, data = data[0], data[1:]
		}
		start, n := len(plain), min(width, len(data))
		plain, data = append(plain, data[:n]...), data[n:]
		row := plain[start:]
		for i := range row {
			var left, corner int
			if i >= pixel {
				left, corner = int(row[i-pixel]), int(above[i-pixel])
			}
			row[i] += byte(predict(kind, left, int(above[i]), corner))
		}
		above = row
	}
	return plain
}

func predict(kind byte, left, above, corner int) int {
	switch kind {
	case 1:
		return left
	case 2:
		return above
	case 3:
		return (left + above) / 2
	case 4:
		miss := func(n int) int { d := left + above - corner - n; return max(d, -d) }
		if miss(left) <= min(miss(above), miss(corner)) {
			return left
		} else if miss(above) <= miss(corner) {
			return above
		}
		return corner
	}
	return 0
}
