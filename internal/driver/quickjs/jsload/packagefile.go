package jsload

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"
)

const (
	// maxPackageFile admits the package.json of an icon set, which exports thousands of names.
	maxPackageFile = 4 << 20
	// maxPackageBytes bounds what a Resolver remembers. Past it, it starts afresh.
	maxPackageBytes = 16 << 20
	// maxConditionDepth is far past the three or four levels that "exports" has in practice.
	maxConditionDepth = 32
)

// A packageFile is what a package.json says about loading.
type packageFile struct {
	dir, name, main  string
	isModule         bool
	exports, imports *mapping
}

// A mapping is a JSON value whose members keep their order, which decides among conditions.
type mapping struct {
	// token is a scalar, or the delimiter that opens an object or an array.
	token   json.Token
	keys    []string
	members []*mapping
}

func (m *mapping) isObject() bool { return m.token == json.Delim('{') }

// scope returns the package.json that governs the code in dir, or nil.
func (r *Resolver) scope(dir string) (*packageFile, *Error) {
	for ; path.Base(dir) != "node_modules"; dir = path.Dir(dir) {
		if p, err := r.packageAt(dir); p != nil || err != nil || r.isTop(dir) {
			return p, err
		}
	}
	return nil, nil
}

// packageAt returns the package.json in dir, or nil.
func (r *Resolver) packageAt(dir string) (*packageFile, *Error) {
	if p := r.packages[dir]; p != nil {
		return p, nil
	}
	file := path.Join(dir, "package.json")
	if r.Files.Kind(file) != File {
		return nil, nil
	}
	data, err := r.Files.Read(file, maxPackageFile)
	p := &packageFile{dir: dir}
	if err == nil {
		err = p.decode(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	}
	if err != nil {
		return nil, failure("ERR_INVALID_PACKAGE_CONFIG", "Invalid package config %s: %v", file, err)
	}
	if r.packageBytes += len(dir) + len(data); r.packages == nil || r.packageBytes > maxPackageBytes {
		r.packages, r.packageBytes = map[string]*packageFile{}, 0
	}
	r.packages[dir] = p
	return p, nil
}

func (p *packageFile) decode(data []byte) (err error) {
	var fields map[string]json.RawMessage // a struct would match keys in any letter case
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	text := func(key string) (value string) {
		_ = json.Unmarshal(fields[key], &value) // Node ignores a field of another type
		return value
	}
	p.name, p.main, p.isModule = text("name"), text("main"), text("type") == "module"
	for key, into := range map[string]**mapping{"exports": &p.exports, "imports": &p.imports} {
		if raw := fields[key]; raw != nil && string(raw) != "null" {
			if *into, err = decodeMapping(json.NewDecoder(bytes.NewReader(raw)), 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func decodeMapping(d *json.Decoder, depth int) (*mapping, error) {
	if depth > maxConditionDepth {
		return nil, errors.New("its conditions are nested too deeply")
	}
	token, err := d.Token()
	m := &mapping{token: token}
	if _, opens := token.(json.Delim); !opens {
		return m, err
	}
	places := map[json.Token]int{}
	for d.More() {
		var key json.Token
		if m.isObject() {
			key, _ = d.Token() // the text is known to be JSON
		}
		member, err := decodeMapping(d, depth+1)
		if err != nil {
			return nil, err
		}
		if at, repeated := places[key]; repeated {
			m.members[at] = member
			continue
		} else if name, ok := key.(string); ok {
			places[key], m.keys = len(m.keys), append(m.keys, name)
		}
		m.members = append(m.members, member)
	}
	_, err = d.Token()
	return m, err
}
