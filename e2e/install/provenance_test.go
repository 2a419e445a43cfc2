package install

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func attestNPM(authority *testkit.Authority, job testkit.Job) func([]byte) any {
	return func(sum []byte) any { return authority.Attest(job, testkit.Provenance, fmt.Sprintf("sha512:%x", sum)) }
}

func TestNPMPackageThatLosesItsProvenanceIsRefused(t *testing.T) {
	t.Parallel()
	testkit.Node(t)
	h, authority := testkit.NewHome(t), testkit.NewAuthority(t)
	h.Configure(authority.Config)
	npm, program, update := testkit.NewNPMRegistry(t, h), testkit.ReadFile(t, "testdata/jira/index.js"), []string{"update", "jira", "--yes", "--accept-changes"}
	npm.Publish("jira", "1.0.0", program, nil)
	h.MustFail([]string{"install", "npm:@test/jira", "--yes"}, "--unsigned")
	h.MustRun("install", "npm:@test/jira", "--yes", "--unsigned")

	npm.Attest = attestNPM(authority, release("v1.1"))
	npm.Publish("jira", "1.1.0", program, nil)
	h.MustRun(update...)
	testkit.Contains(t, h.MustRun("inspect", "jira").Stdout, workflow+", pinned but not trusted", "Built from")
	for n, bad := range []struct {
		want   string
		attest func([]byte) any
	}{
		{"no signature or provenance", nil},
		{"different publisher", attestNPM(authority, testkit.Job{Workflow: "https://git.example/eve/hello/ci/release.yml"})},
		{"does not hold", func([]byte) any { return attestNPM(authority, release("v2"))(make([]byte, 64)) }},
	} {
		npm.Attest = bad.attest
		npm.Publish("jira", fmt.Sprint("2.0.", n), program, nil)
		h.MustFail(update, bad.want)
	}
	testkit.Contains(t, h.MustRun("list").Stdout, "1.1.0")
}

const pythonServer = `import json, sys
def main():
    for line in sys.stdin:
        request = json.loads(line)
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "moss", "version": "1"},
                  "tools": [{"name": "grow", "description": "Grows.", "inputSchema": {"type": "object"}}]}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
`

func wheel(version string) []byte {
	var file bytes.Buffer
	archive, info := zip.NewWriter(&file), "moss-"+version+".dist-info/"
	for name, text := range map[string]string{
		"moss.py": pythonServer, info + "METADATA": "Metadata-Version: 2.1\nName: moss\nVersion: " + version + "\n", info + "RECORD": "",
		info + "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n", info + "entry_points.txt": "[console_scripts]\nmoss = moss:main\n",
	} {
		must(io.WriteString(must(archive.Create(name)), text))
	}
	must(0, archive.Close())
	return file.Bytes()
}

func TestPyPIPackageThatLosesItsProvenanceIsRefused(t *testing.T) {
	t.Parallel()
	testkit.NeedJail(t, false)
	h, authority := testkit.NewHome(t), testkit.NewAuthority(t)
	h.UseUV()
	h.Configure(authority.Config)
	type object = map[string]any
	var files sync.Map
	index := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/vnd.pypi.simple.v1+json")
		if data, ok := files.Load(r.URL.Path); ok {
			_, _ = w.Write(data.([]byte))
		}
	}))
	t.Cleanup(index.Close)
	h.Env = append(h.Env, "UV_DEFAULT_INDEX="+index.URL+"/simple", "UV_NO_CACHE=1")
	publish := func(version string, attested bool) {
		name, data := "moss-"+version+"-py3-none-any.whl", wheel(version)
		sum := fmt.Sprintf("%x", sha256.Sum256(data))
		listed := object{"filename": name, "url": "/" + name, "hashes": object{"sha256": sum}}
		if bundle := authority.Attest(release(version), "https://docs.pypi.org/attestations/publish/v1", "sha256:"+sum); attested {
			material, envelope := bundle["verificationMaterial"].(object), bundle["dsseEnvelope"].(object)
			listed["provenance"] = index.URL + "/provenance"
			files.Store("/provenance", must(json.Marshal(object{"version": 1, "attestation_bundles": []object{{"attestations": []object{{
				"verification_material": object{"certificate": material["certificate"].(object)["rawBytes"], "transparency_entries": material["tlogEntries"]},
				"envelope":              object{"statement": envelope["payload"], "signature": envelope["signatures"].([]object)[0]["sig"]},
			}}}}})))
		}
		files.Store("/"+name, data)
		files.Store("/simple/moss/", must(json.Marshal(object{"meta": object{"api-version": "1.3"}, "name": "moss", "files": []object{listed}})))
	}

	publish("1.0", true)
	h.MustFail([]string{"install", "pypi:moss", "--yes"}, "publisher is unknown")
	testkit.Contains(t, h.MustRun("install", "pypi:moss", "--yes", "--identity", workflow, "--issuer", testkit.Issuer).Stderr, "Built from", "moss_grow")
	publish("1.1", false)
	h.MustFail([]string{"update", "moss", "--yes", "--accept-changes"}, "no signature or provenance")
	publish("1.2", true)
	testkit.Contains(t, h.MustRun("update", "moss", "--yes").Stderr, "Updated moss to 1.2")
}
