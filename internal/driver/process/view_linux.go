package process

import (
	"cmp"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/driver/process/gatenet"
	"github.com/mcprun/mcprun/internal/driver/process/jail"
)

// Where a program finds its own files.
const (
	homePath    = "/.mcprun/data"
	assetsPath  = "/.mcprun/assets"
	programPath = "/.mcprun/program"
	tempPath    = "/.mcprun/tmp"
	bundlePath  = "/etc/ssl/certs/ca-certificates.crt"
)

// system is what a program may read of the machine: programs, libraries, and
// what they need to run. A pattern that matches nothing is passed over.
var system = []string{
	"/usr", "/bin", "/sbin", "/lib*", "/nix/store", "/gnu/store", "/opt/google/chrome*", "/opt/microsoft/msedge*",
	"/etc/alternatives", "/etc/ld.so.*", "/etc/localtime", "/etc/timezone", "/etc/os-release", "/etc/debian_version", "/etc/mime.types",
	"/etc/services", "/etc/protocols", "/etc/fonts", "/etc/ssl/openssl.cnf", "/etc/crypto-policies", "/etc/java-*", "/etc/ImageMagick-*",
	"/var/cache/fontconfig", "/sys/devices/system/cpu",
}

// watched are the places where people keep files. The gate sees a look into
// one, granted or not, and so can say what to grant.
var watched = []string{"/home", "/root", "/mnt", "/media", "/srv"}

// plan returns the jail of a program: all that it sees.
func (s start) plan(gate *hostfuncs.Files, net *gatenet.Net, fuse bool) (*jail.Plan, error) {
	m := s.box.Manifest
	p := &jail.Plan{
		Command: slices.Concat(m.Process.Command, m.Args), Dir: cmp.Or(m.Process.Dir, homePath),
		Ports: net.Ports(), TempSize: int64(s.box.Limits.Memory), FileSize: maxStorage, Files: ownFiles(net, len(s.box.Access.TCPRules()) > 0),
	}
	if s.module != nil {
		p.Command, p.Files[programPath] = slices.Insert(p.Command, 0, programPath), s.module
	}
	for _, pattern := range system {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			if _, err := os.Stat(name); err == nil {
				p.Add(jail.ReadOnly, name, name)
			}
		}
	}
	for _, private := range []string{tempPath, "/tmp", "/var/tmp", "/dev/shm"} {
		p.Add(jail.Temporary, private, "")
	}
	if storage := s.box.Files.Storage; storage == "" {
		p.Add(jail.Temporary, homePath, "")
	} else if err := os.MkdirAll(storage, 0o700); err != nil {
		return nil, err
	} else {
		p.Add(jail.Writable, homePath, storage)
	}
	if assets := s.box.Files.Assets; assets != "" {
		p.Add(jail.ReadOnly, assetsPath, assets)
	}
	if fuse {
		addGranted(p, gate)
	}
	if m.Process.Dir == "" && len(gate.Folders()) > 0 {
		p.Dir = gate.WorkDir()
	}
	for guest, host := range m.Process.Mounts {
		if _, err := os.Stat(host); err != nil {
			return nil, fmt.Errorf("a part of its program is missing: %w. Install it again", err)
		}
		p.Add(jail.ReadOnly, guest, host)
		// Some Python libraries trust no authority but those in this file.
		for _, pattern := range []string{"lib*/python*/site-packages/certifi/cacert.pem", "certifi/cacert.pem"} {
			names, _ := filepath.Glob(filepath.Join(host, pattern))
			for _, name := range names {
				p.Files[guest+strings.TrimPrefix(name, filepath.Clean(host))] = p.Files[bundlePath]
			}
		}
	}
	base := map[string]string{"HOME": homePath, "TMPDIR": "/tmp", "USER": "user", "LANG": "C.UTF-8", "PATH": "/usr/local/bin:/usr/bin:/bin"}
	if slices.ContainsFunc(p.Mounts, func(m jail.Mount) bool { return m.Kind == jail.Gated && m.Target == "/tmp" }) {
		base["TMPDIR"] = tempPath
	}
	for _, name := range []string{
		"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "AWS_CA_BUNDLE", "HTTPLIB2_CA_CERTS", "DENO_CERT",
	} {
		base[name] = bundlePath
	}
	p.Env = s.environ(base)
	return p, nil
}

// addGranted hands the gate the largest folder around each grant that the jail
// does not need for itself, so that it also sees what is refused beside a grant.
func addGranted(p *jail.Plan, gate *hostfuncs.Files) {
	add := func(name string, file bool) {
		if !slices.ContainsFunc(p.Mounts, func(m jail.Mount) bool { return m.Kind == jail.Gated && m.Target == name }) {
			p.Mounts = append(p.Mounts, jail.Mount{Kind: jail.Gated, Target: name, File: file})
		}
	}
	for _, name := range watched {
		add(name, false)
	}
	var visit func(name string, file bool)
	visit = func(name string, file bool) {
		parts := strings.Split(name, "/")
		depth := map[string]int{"tmp": 3, "var": 3, "usr": len(parts), "etc": len(parts), "run": len(parts)}[parts[1]]
		switch {
		case name == "/":
			entries, _ := os.ReadDir(name)
			for _, entry := range entries {
				if top := "/" + entry.Name(); entry.IsDir() && !slices.ContainsFunc(p.Mounts, func(m jail.Mount) bool { return m.Kind == jail.ReadOnly && m.Target == top }) {
					visit(top, false)
				}
			}
		case slices.Contains([]string{"proc", "sys", "dev", ".mcprun"}, parts[1]):
		case max(depth, 2) >= len(parts):
			add(name, file)
		case strings.HasPrefix(name, "/var/tmp/"):
			add(path.Join("/var/tmp", parts[3]), file && len(parts) == 4)
		default:
			add(strings.Join(parts[:max(depth, 2)], "/"), false)
		}
	}
	for _, folder := range gate.Folders() {
		visit(folder.Path, folder.File)
		if real, err := filepath.EvalSymlinks(folder.Path); err == nil {
			visit(real, folder.File)
		}
	}
}

// ownFiles returns the files that stand in for the machine's, by path. A program
// with TCP rules does TLS itself, and so needs the public authorities too.
func ownFiles(net *gatenet.Net, public bool) map[string][]byte {
	own := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: net.Authority().Raw})
	bundles := []string{bundlePath, "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}
	for _, name := range bundles {
		if data, err := os.ReadFile(name); public && err == nil {
			own = append(own, data...)
			break
		}
	}
	owner := jail.Owner()
	files := map[string][]byte{
		"/etc/passwd":        fmt.Appendf(nil, "user:x:%d:%d::%s:/bin/sh\n", owner.UID, owner.GID, homePath),
		"/etc/group":         fmt.Appendf(nil, "user:x:%d:\n", owner.GID),
		"/etc/hosts":         []byte("127.0.0.1 localhost " + jail.Hostname + "\n"),
		"/etc/resolv.conf":   []byte("nameserver " + jail.Resolver + "\n"),
		"/etc/nsswitch.conf": []byte("passwd: files\ngroup: files\nhosts: files dns\n"),
		// Chromium's own sandbox needs namespaces, which nothing in the jail may make.
		"/etc/chromium.d/mcprun": []byte(`export CHROMIUM_FLAGS="$CHROMIUM_FLAGS --no-sandbox"` + "\n"),
	}
	for _, name := range bundles {
		files[name] = own
	}
	for _, browser := range []string{"/etc/chromium", "/etc/opt/chrome", "/etc/opt/chrome_for_testing", "/etc/opt/edge"} {
		files[browser+"/policies/managed/mcprun.json"] = browserPolicy(net.Authority())
	}
	return files
}

func browserPolicy(authority *x509.Certificate) []byte {
	policy, _ := json.Marshal(map[string]any{"CACertificates": [][]byte{authority.Raw}, "DnsOverHttpsMode": "off", "QuicAllowed": false})
	return policy
}
