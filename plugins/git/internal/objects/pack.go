package objects

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

const (
	// maxChain is above the longest chain of deltas that git makes. It ends a circular one.
	maxChain = 10_000
	// idsStart is where the IDs start in a pack's index, after a header and a count for each first byte.
	idsStart = 8 + 256*4
	idSize   = len(ID{})
)

type pack struct {
	index, data *pagedFile
	upTo        [256]uint32 // how many IDs start with that byte or a lower one
}

// packed is where an object is.
type packed struct {
	pack   *pack
	offset int64
}

// listPacks returns the packs that can be read, and what is wrong with the others.
func (s *Store) listPacks() (_ []*pack, problem error) {
	if s.packs != nil {
		return s.packs, nil
	}
	s.packs = []*pack{}
	for _, folder := range s.folders {
		entries, err := mcprun.ReadDir(folder + "/pack")
		if !errors.Is(err, fs.ErrNotExist) {
			problem = errors.Join(problem, err)
		}
		for _, entry := range entries {
			if stem, ok := strings.CutSuffix(folder+"/pack/"+entry.Name, ".pack"); ok {
				p := &pack{index: &pagedFile{&s.pages, stem + ".idx"}, data: &pagedFile{&s.pages, stem + ".pack"}}
				if err := p.readCounts(); err == nil {
					s.packs = append(s.packs, p)
				} else if !errors.Is(err, fs.ErrNotExist) { // or git is still writing it
					problem = errors.Join(problem, fmt.Errorf("the index of %s is damaged, or older than version 2", entry.Name))
				}
			}
		}
	}
	return s.packs, problem
}

func (p *pack) readCounts() error {
	head, err := p.index.bytesAt(0, idsStart)
	if err != nil {
		return err
	}
	for i := range p.upTo {
		p.upTo[i] = binary.BigEndian.Uint32(head[8+4*i:])
	}
	if string(head[:8]) != "\xfftOc\x00\x00\x00\x02" || !slices.IsSorted(p.upTo[:]) {
		return errDamaged
	}
	return nil
}

func (p *pack) count() int { return int(p.upTo[255]) }

func (p *pack) idAt(n int) (ID, error) {
	data, err := p.index.bytesAt(int64(idsStart+n*idSize), idSize)
	if err != nil {
		return ID{}, err
	}
	return ID(data), nil
}

// search returns the number of the first ID that is not below id.
func (p *pack) search(id ID) (n int, found bool) {
	end := int(p.upTo[id[0]])
	if id[0] > 0 {
		n = int(p.upTo[id[0]-1])
	}
	for n < end {
		middle := (n + end) / 2
		other, err := p.idAt(middle)
		switch order := bytes.Compare(other[:], id[:]); {
		case err != nil || order == 0:
			return middle, true // reading its offset fails too
		case order < 0:
			n = middle + 1
		default:
			end = middle
		}
	}
	return n, false
}

func (p *pack) offsetAt(n int) (int64, error) {
	const large = 1 << 31
	offsets := int64(idsStart + p.count()*(idSize+4))
	data, err := p.index.bytesAt(offsets+4*int64(n), 4)
	if err != nil {
		return 0, err
	}
	offset := int64(binary.BigEndian.Uint32(data))
	if offset < large {
		return offset, nil
	}
	if data, err = p.index.bytesAt(offsets+4*int64(p.count())+8*(offset-large), 8); err != nil {
		return 0, err
	}
	return int64(binary.BigEndian.Uint64(data)), nil
}

// findPacked returns no pack if none holds the object.
func (s *Store) findPacked(id ID) (packed, error) {
	packs, problem := s.listPacks()
	for i, p := range packs {
		if n, found := p.search(id); found {
			offset, err := p.offsetAt(n)
			if err == nil {
				packs[0], packs[i] = p, packs[0] // the next object is likely there too
				return packed{p, offset}, nil
			}
			problem = fmt.Errorf("%s: %w", path.Base(p.index.name), err)
		}
	}
	return packed{}, problem
}

// A stored object is one as its pack has it, perhaps a delta.
type stored struct {
	at, base packed
	kind     plumbing.ObjectType
	size     uint64
	content  *cursor
}

func (s *Store) readHeader(at packed) (stored, error) {
	o := stored{at: at, content: &cursor{file: at.pack.data, next: at.offset}}
	first, err := o.content.ReadByte()
	if err == nil && first&0x80 != 0 {
		o.size, err = binary.ReadUvarint(o.content)
	}
	if err != nil {
		return o, err
	}
	o.kind, o.size = plumbing.ObjectType(first>>4&7), o.size<<4|uint64(first&15)
	switch o.kind {
	case plumbing.OFSDeltaObject:
		back, err := gitbinary.ReadVariableWidthInt(o.content)
		if o.base = (packed{at.pack, at.offset - back}); err != nil || back <= 0 {
			return o, errDamaged
		}
	case plumbing.REFDeltaObject:
		var id ID
		if _, err = io.ReadFull(o.content, id[:]); err == nil {
			o.base, err = s.findPacked(id)
		}
		if err != nil || o.base.pack == nil {
			return o, errDamaged
		}
	case plumbing.CommitObject, plumbing.TreeObject, plumbing.BlobObject, plumbing.TagObject:
	default:
		return o, errDamaged
	}
	return o, nil
}

// readPacked goes down a chain of deltas to an object that is whole or cached, then applies them.
func (s *Store) readPacked(at packed) (Object, error) {
	var chain []stored
	o, whole := s.bases.get(at)
	for !whole {
		link, err := s.readHeader(at)
		if err != nil {
			return o, err
		} else if chain = append(chain, link); len(chain) > maxChain {
			return o, errDamaged
		} else if !link.kind.IsDelta() {
			break
		}
		at = link.base
		o, whole = s.bases.get(at)
	}
	for _, link := range slices.Backward(chain) {
		if err := s.startInflating(link.content); err != nil {
			return o, err
		}
		data, err := s.readInflated(link.size)
		if err == nil && link.kind.IsDelta() {
			o.Data, err = applyDelta(o.Data, data)
		} else {
			o = Object{link.kind, data}
		}
		if err != nil {
			return o, err
		}
		s.bases.put(link.at, o)
	}
	return o, nil
}

func applyDelta(base, delta []byte) ([]byte, error) {
	_, n := binary.Uvarint(delta)
	if size, _ := binary.Uvarint(delta[max(n, 0):]); size > MaxSize {
		return nil, ErrTooLarge
	}
	data, err := packfile.PatchDelta(base, delta)
	if err != nil {
		return nil, errDamaged
	}
	return data, nil
}
