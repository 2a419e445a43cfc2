// Package objects reads a repository's objects, loose and packed, and adds loose
// ones. It takes go-git's types and deltas, but not its storage, which loads the
// whole index of every pack and would bring OpenPGP into the module.
package objects

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/bits"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// MaxSize bounds an object that is read. A delta's base and its result have to fit in memory together.
const MaxSize = 48 << 20

// An ID is the hash that names an object.
type ID = plumbing.Hash

var (
	// ErrMissing is the cause of the error for an object that the repository lacks.
	ErrMissing = errors.New("it is missing, as from a partial clone or a damaged repository")
	// ErrTooLarge is that for an object over MaxSize.
	ErrTooLarge = errors.New("it is larger than the limit of 48 MiB")
	errDamaged  = errors.New("it is damaged")
)

// An Object's Data is shared, and must not be changed.
type Object struct {
	Type plumbing.ObjectType
	Data []byte
}

// A Store is the objects of one repository, for the length of one call.
type Store struct {
	// Replaced maps an object to the one that is read in its place.
	Replaced map[ID]ID

	folders []string // the repository's own, then its alternates
	packs   []*pack  // nil until they are needed
	pages   pages
	recent  cache[ID]
	bases   cache[packed]
	loose   map[string][]mcprun.Entry // listings, by folder
	inflate io.ReadCloser
	deflate *zlib.Writer
}

// NewStore reads from folders, and writes to the first.
func NewStore(folders []string) *Store {
	return &Store{folders: folders, loose: map[string][]mcprun.Entry{}}
}

// Close closes the packs.
func (s *Store) Close() { s.pages.close() }

// Hash returns the ID that an object would have.
func Hash(kind plumbing.ObjectType, data []byte) ID {
	sum := sha1.New()
	sum.Write(header(kind, int64(len(data))))
	sum.Write(data)
	return ID(sum.Sum(nil))
}

func header(kind plumbing.ObjectType, size int64) []byte {
	return append(strconv.AppendInt([]byte(kind.String()+" "), size, 10), 0)
}

// ParseID reads a whole hash in hex.
func ParseID(text string) (ID, bool) { return plumbing.NewHash(text), plumbing.IsHash(text) }

// Read returns an object.
func (s *Store) Read(id ID) (Object, error) {
	if other, ok := s.Replaced[id]; ok {
		id = other
	}
	o, ok := s.recent.get(id)
	if ok {
		return o, nil
	}
	o, err := s.read(id)
	if errors.Is(err, ErrMissing) || errors.Is(err, fs.ErrNotExist) { // git may have repacked meanwhile
		s.packs = nil
		o, err = s.read(id)
	}
	if err != nil {
		return o, fmt.Errorf("cannot read the object %s: %w", id, err)
	} else if o.Type != plumbing.BlobObject {
		s.recent.put(id, o)
	}
	return o, nil
}

// ReadAs returns the data of an object that has to be of one kind.
func (s *Store) ReadAs(kind plumbing.ObjectType, id ID) ([]byte, error) {
	o, err := s.Read(id)
	if err == nil && o.Type != kind {
		return nil, fmt.Errorf("%s is a %s, not a %s", id, o.Type, kind)
	}
	return o.Data, err
}

func (s *Store) read(id ID) (Object, error) {
	at, err := s.findPacked(id)
	if at.pack != nil {
		return s.readPacked(at)
	}
	for _, folder := range s.folders {
		if o, err := s.readLoose(loosePath(folder, id)); !errors.Is(err, fs.ErrNotExist) {
			return o, err
		}
	}
	if err == nil {
		err = ErrMissing
	}
	return Object{}, err
}

func loosePath(folder string, id ID) string {
	hex := id.String()
	return folder + "/" + hex[:2] + "/" + hex[2:]
}

func (s *Store) readLoose(name string) (o Object, err error) {
	file, err := os.Open(name)
	if err != nil {
		return o, err
	}
	defer file.Close()
	if err := s.startInflating(bufio.NewReader(file)); err != nil {
		return o, err
	}
	var head []byte
	for c := []byte{1}; c[0] != 0; head = append(head, c[0]) {
		if _, err := io.ReadFull(s.inflate, c); err != nil || len(head) > 32 {
			return o, errDamaged
		}
	}
	kind, digits, _ := strings.Cut(string(head[:len(head)-1]), " ")
	size, errSize := strconv.ParseUint(digits, 10, 63)
	if o.Type, err = plumbing.ParseObjectType(kind); err != nil || errSize != nil || o.Type.IsDelta() {
		return o, errDamaged
	}
	o.Data, err = s.readInflated(size)
	return o, err
}

func (s *Store) startInflating(from io.Reader) (err error) {
	if s.inflate == nil {
		s.inflate, err = zlib.NewReader(from)
	} else {
		err = s.inflate.(zlib.Resetter).Reset(from, nil)
	}
	if err != nil {
		s.inflate = nil
		return errDamaged
	}
	return nil
}

// readInflated reads the rest of the stream, which has to hold size bytes and a true checksum.
func (s *Store) readInflated(size uint64) ([]byte, error) {
	if size > MaxSize {
		return nil, ErrTooLarge
	}
	data := make([]byte, size+1)
	for n := 0; n < len(data); {
		got, err := s.inflate.Read(data[n:])
		if n += got; errors.Is(err, io.EOF) && n == int(size) {
			return data[:n], nil
		} else if err != nil {
			break
		}
	}
	return nil, errDamaged
}

// Has reports whether the repository holds an object.
func (s *Store) Has(id ID) bool {
	at, _ := s.findPacked(id)
	return at.pack != nil || slices.ContainsFunc(s.folders, func(folder string) bool {
		info, err := os.Stat(loosePath(folder, id))
		return err == nil && info.Size() > 0
	})
}

// WithPrefix returns up to two objects whose IDs start with at least two hex digits.
func (s *Store) WithPrefix(prefix string) (found []ID) {
	add := func(id ID) {
		if len(found) < 2 && strings.HasPrefix(id.String(), prefix) && !slices.Contains(found, id) {
			found = append(found, id)
		}
	}
	lowest := plumbing.NewHash(prefix + strings.Repeat("0", 2*len(ID{})-len(prefix)))
	packs, _ := s.listPacks()
	for _, p := range packs {
		n, _ := p.search(lowest)
		for end := min(n+2, p.count()); n < end; n++ {
			if id, err := p.idAt(n); err == nil {
				add(id)
			}
		}
	}
	for _, folder := range s.folders {
		folder += "/" + prefix[:2]
		if _, listed := s.loose[folder]; !listed {
			s.loose[folder], _ = mcprun.ReadDir(folder)
		}
		for _, entry := range s.loose[folder] {
			if strings.HasPrefix(entry.Name, prefix[2:]) && plumbing.IsHash(prefix[:2]+entry.Name) {
				add(plumbing.NewHash(prefix[:2] + entry.Name))
			}
		}
	}
	return found
}

// Short abbreviates an ID as git does: to more digits in a larger repository, and never ambiguously.
func (s *Store) Short(id ID) string {
	packs, _ := s.listPacks()
	count := 0
	for _, p := range packs {
		count += p.count()
	}
	hex, n := id.String(), max(7, (bits.Len(uint(count))+1)/2)
	for !id.IsZero() && n < len(hex) && slices.ContainsFunc(s.WithPrefix(hex[:n]), func(other ID) bool { return !bytes.Equal(other[:], id[:]) }) {
		n++
	}
	return hex[:n]
}

// A cache keeps the objects that were used last, up to twice maxCached bytes.
type cache[K comparable] struct {
	young, old map[K]Object
	size       int
}

const maxCached = 8 << 20

func (c *cache[K]) get(key K) (Object, bool) {
	o, ok := c.young[key]
	if !ok {
		if o, ok = c.old[key]; ok {
			c.put(key, o)
		}
	}
	return o, ok
}

func (c *cache[K]) put(key K, o Object) {
	const overhead = 100
	if len(o.Data) > maxCached {
		return
	}
	if c.size += len(o.Data) + overhead; c.young == nil || c.size > maxCached {
		c.young, c.old, c.size = map[K]Object{}, c.young, len(o.Data)
	}
	c.young[key] = o
}
