package testkit

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
)

type object = map[string]any

// An NPMRegistry serves the scope @test on loopback.
type NPMRegistry struct {
	// Attest, if set, returns the provenance bundle of each tarball that is published, given its SHA-512.
	Attest func(sum []byte) any

	t        T
	url      string
	mu       sync.Mutex
	packages map[string]object // the document of each name
	files    map[string][]byte
}

// NewNPMRegistry starts one, and points h's npm at it.
func NewNPMRegistry(t T, h *Home) *NPMRegistry {
	r := &NPMRegistry{t: t, packages: map[string]object{}, files: map[string][]byte{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		w.Header().Set("Cache-Control", "no-store")
		if file := r.files[req.URL.Path]; file != nil {
			_, _ = w.Write(file)
		} else if document := r.packages[req.URL.Path[1:]]; document != nil {
			_ = json.NewEncoder(w).Encode(document)
		} else {
			http.NotFound(w, req)
		}
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	h.Env = append(h.Env, "npm_config_@test:registry="+r.url, "npm_config_prefer_offline=false")
	return r
}

// Publish makes a version of @test/name the latest. Its program is index.js, unless more says otherwise.
func (r *NPMRegistry) Publish(name, version, program string, more map[string]any) {
	name = "@test/" + name
	description := object{"name": name, "version": version, "bin": object{"server": "index.js"}}
	maps.Copy(description, more)
	text, err := json.Marshal(description)
	check(r.t, err)
	var tarball bytes.Buffer
	zipped := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(zipped)
	for _, file := range [][2]string{{"package.json", string(text)}, {"index.js", program}, {"data/word.txt", "shipped"}} {
		check(r.t, archive.WriteHeader(&tar.Header{Name: "package/" + file[0], Mode: 0o644, Size: int64(len(file[1]))}))
		_, err = io.WriteString(archive, file[1])
		check(r.t, err)
	}
	check(r.t, archive.Close())
	check(r.t, zipped.Close())
	sum, path := sha512.Sum512(tarball.Bytes()), "/"+name+"/-/"+version+".tgz"
	dist := object{"tarball": r.url + path, "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}

	r.mu.Lock()
	defer r.mu.Unlock()
	if description["dist"], r.files[path] = dist, tarball.Bytes(); r.Attest != nil {
		path := "/-/npm/v1/attestations/" + name + "@" + version
		dist["attestations"] = object{"url": r.url + path}
		r.files[path], err = json.Marshal(object{"attestations": []object{{"predicateType": Provenance, "bundle": r.Attest(sum[:])}}})
		check(r.t, err)
	}
	if r.packages[name] == nil {
		r.packages[name] = object{"name": name, "versions": object{}}
	}
	r.packages[name]["versions"].(object)[version], r.packages[name]["dist-tags"] = description, object{"latest": version}
}
