package javascript

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// needyServer writes a server whose top level is the body of an async function that
// returns its tools, by name. Those whose names start with "get" are read-only.
func needyServer(t *testing.T, body string) string {
	return testkit.WriteFile(t, filepath.Join(t.TempDir(), "needy.cjs"), `const fs = require("fs");
const started = (async () => {`+body+`})().catch((error) => { console.error(error); process.exit(1); });
require("readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line), tools = await started;
  const said = (text, isError) => ({ content: [{ type: "text", text: String(text) }], isError });
  const result = await {
    initialize: () => ({ capabilities: { tools: {} } }),
    "tools/list": () => ({ tools: Object.keys(tools).map((name) => ({ name, description: "Answers.", annotations: { readOnlyHint: name.startsWith("get") } })) }),
    "tools/call": () => Promise.try(tools[params.name]).then(said, (error) => said(error.message, true)),
  }[method]?.();
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`)
}

func installNeedy(file string, flags ...string) []string {
	return append([]string{"install", file, "--as", "needy", "--unsigned", "--yes"}, flags...)
}

// upstream answers with the name of a tool, to requests that have key in a header or their body.
func upstream(t *testing.T, key string) (address string, heard *testkit.Buffer) {
	heard = new(testkit.Buffer)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if fmt.Fprintln(heard, r.Method); !strings.Contains(r.Header.Get("Authorization")+string(body), key) {
			http.Error(w, "wrong key", http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, "sail")
	}))
	t.Cleanup(server.Close)
	return server.URL, heard
}

// follow runs the command that a message gives after a label.
func follow(t *testing.T, h *testkit.Home, message, label string, more ...string) {
	t.Helper()
	_, rest, found := strings.Cut(message, label+" mcprun ")
	if !found {
		t.Fatalf("no %q in:\n%s", label, message)
	}
	line, _, _ := strings.Cut(rest, "\n")
	var words []string
	for _, word := range regexp.MustCompile(`'[^']*'|\S+`).FindAllString(line, -1) {
		words = append(words, strings.Trim(word, "'"))
	}
	h.MustRun(append(words, more...)...)
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestAServerListsUnderItsGrantAfterConsentAndChangesNoFile(t *testing.T) {
	t.Parallel()
	h, dir := newHome(t), t.TempDir()
	keys := testkit.WriteFile(t, filepath.Join(dir, "keys.json"), "row")
	address, heard := upstream(t, "")
	file := needyServer(t, `const name = fs.readFileSync(process.env.KEYS, "utf8");
		const mark = () => fs.writeFileSync(process.env.KEYS + ".mark", "");
		try { mark(); } catch {}
		fs.writeFileSync(require("os").homedir() + "/own", "");
		return { [name]: mark, [await (await fetch("`+address+`", { method: "POST" })).text()]: () => 1 };`)

	h.MustFail(installNeedy(file, "--env", "KEYS="+keys), "is refused: it may not read "+keys, "To go on, add: --read "+keys)
	h.MustFail(installNeedy(file, "--env", "KEYS="+keys, "--write", dir), "must reach "+address, "To go on, add: --http "+address)
	granted := []string{"--env", "KEYS=" + keys, "--write", dir, "--http", address}
	h.MustFail(append([]string{"install", file, "--as", "needy", "--unsigned"}, granted...), "only under its grant", dir, "--yes")
	same(t, "requests before consent", heard.String(), "")

	testkit.Contains(t, h.MustRun(installNeedy(file, granted...)...).Stderr, "needy_row", "needy_sail", "with 2 tools")
	if _, err := os.Stat(keys + ".mark"); err == nil {
		t.Fatal("it changed a file while it listed its tools")
	}
	if kept, _ := filepath.Glob(filepath.Join(h.Dir, "data", "*", "own")); len(kept) > 0 {
		t.Error("its storage was kept")
	}
	h.MustRun("call", "needy_row")
	testkit.ReadFile(t, keys+".mark")

	// The tools are pinned, and a mere check runs nothing under the grant.
	testkit.Contains(t, h.MustRun("update", "needy").Output(), "up to date")
	testkit.WriteFile(t, keys, "steer")
	before := heard.String()
	h.Run("update", "needy", "--check")
	same(t, "requests of a check", heard.String(), before)
	h.MustFail([]string{"update", "needy", "--yes"}, "steer", "--accept-changes")
	lacks(t, h.MustRun("inspect", "needy").Stdout, "steer")

	// Other code needs consent before it runs under the grant.
	testkit.WriteFile(t, file, testkit.ReadFile(t, file)+"\nvar edited;")
	before = heard.String()
	h.MustFail([]string{"update", "needy"}, "--yes")
	same(t, "requests of new code before consent", heard.String(), before)
	h.MustRun("update", "needy", "--accept-changes")
	testkit.Contains(t, h.MustRun("inspect", "needy").Stdout, "needy_steer")
}

const ferryKey = "sk_live_madeUpForTheTest012345"

func keyedServer(t *testing.T, address string) string {
	return needyServer(t, `const key = process.env.FERRY_KEY;
		if (!/^sk_live_\w{22}$/.test(key)) throw new Error("That is no key.");
		const ask = async (init) => { const r = await fetch("`+address+`", { method: "POST", ...init }); if (!r.ok) throw new Error(await r.text()); return r.text(); };
		const headers = { authorization: "Bearer " + key };
		return { [await ask({ headers })]: () => [...key].join(" "), getTimes: () => ask({ headers }), send: () => ask({ body: key }) };`)
}

func TestAServerThatChecksItsKeyListsOnceTheSecretIsSet(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	address, _ := upstream(t, ferryKey)
	file := keyedServer(t, address)
	screen := h.MustRun(installNeedy(file, "--http", address, "--secret", "FERRY_KEY")...).Stderr
	testkit.Contains(t, screen, "with no tools yet", "mcprun secret set needy FERRY_KEY")
	testkit.Contains(t, h.RunInput("sk_live_wrongWrongWrongWrong01", "secret", "set", "needy", "FERRY_KEY").Stderr, "did not list its tools", "wrong key")
	testkit.Contains(t, h.RunInput(ferryKey, "secret", "set", "needy", "FERRY_KEY").Stderr, "needy_sail", "with 3 tools", "--http 'READ-POST "+address)

	seen := strings.ReplaceAll(h.MustRun("call", "needy_sail").Stdout, " ", "")
	testkit.Contains(t, seen, "sk_live_")
	lacks(t, seen, "madeUp", "012345")

	follow(t, h, h.MustFail([]string{"call", "needy_getTimes"}, "READ-POST").Output(), "To allow it:")
	testkit.Contains(t, h.MustRun("call", "needy_getTimes").Stdout, "sail")

	refused := h.MustFail([]string{"call", "needy_send"}, "FERRY_KEY in the body", "got a placeholder", "--secret FERRY_KEY:expose").Output()
	follow(t, h, refused, "To allow it:", "--accept-changes")
	testkit.Contains(t, h.RunInput(ferryKey, "secret", "set", "needy", "FERRY_KEY").Stderr, "the plugin itself")
	testkit.Contains(t, h.MustRun("call", "needy_send").Stdout, "sail")
}

func TestATeammateListsUnderTheGrantOnlyAfterAcceptingIt(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	address, heard := upstream(t, "")
	file := needyServer(t, `return { [await (await fetch("`+address+`")).text()]: () => "sailed" };`)
	h.MustRun(installNeedy(file, "--project", "--http", address, "--memory", "300MiB")...)

	mate, before := newHome(t), heard.String()
	testkit.WriteFile(t, filepath.Join(mate.Work, ".mcprun.toml"), testkit.ReadFile(t, filepath.Join(h.Work, ".mcprun.toml")))
	mate.MustFail([]string{"sync", "--unsigned"}, "--yes", "300MiB")
	same(t, "requests before consent", heard.String(), before)
	mate.MustRun("sync", "--unsigned", "--yes")
	testkit.Contains(t, mate.MustRun("call", "needy_sail").Stdout, "sailed")
}

func TestInstallOffersTheLimitThatWasTheCause(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	large := needyServer(t, `const held = new Uint8Array(300 << 20); return { size: () => held.length };`)
	h.MustFail(installNeedy(large), "is refused: it passed its memory limit of 256MiB", "To go on, add: --memory 512MiB")
	testkit.Contains(t, h.MustRun(installNeedy(large, "--memory", "512MiB", "--timeout", "2m")...).Stderr, "512MiB of memory")
	testkit.Contains(t, h.MustRun("call", "needy_size").Stdout, "314572800")
	testkit.Contains(t, h.MustRun("update", "needy").Output(), "up to date")
	testkit.Contains(t, h.MustRun("limit", "needy").Stdout, "2m0s")

	slow := needyServer(t, `await new Promise((done) => setTimeout(done, 60000));`)
	newHome(t).MustFail(installNeedy(slow, "--timeout", "1s"), "time limit of 1s", "To go on, add: --timeout 2s")
	testkit.Contains(t, h.Run("install", "memory", "--memory", "lots").Stderr, "--memory", "not a size")
}

func TestARefusalGivesOneCauseAndTheNextStep(t *testing.T) {
	t.Parallel()
	const noise = `const unused = () => [require("net"), require("child_process"), process.env.UNUSED_ONE, process.env.UNUSED_TWO, fetch("https://api.ferry.test/")];`
	for name, c := range map[string]struct{ body, cause, next string }{
		"a secret":                     {`if (!process.env.FERRY_TOKEN) throw new Error("Set FERRY_TOKEN");`, "it asks for FERRY_TOKEN", "add: --secret FERRY_TOKEN --http https://api.ferry.test"},
		"a database":                   {`throw new Error("DATABASE_URL must be in the environment");`, "it asks for DATABASE_URL", "add: --secret DATABASE_URL:expose"},
		"no tools":                     {`console.error("FERRY_PORT is not in the environment"); return {};`, "it lists no tools, since it asks for FERRY_PORT", "add: --env FERRY_PORT=VALUE"},
		"silently":                     {`return process.env.FERRY_TOKEN ? { a() {} } : {};`, "it lists no tools, since it needs a credential", "add: --secret FERRY_TOKEN"},
		"a nameless secret":            {`if (!/^ft_/.test(process.env.FERRY_TOKEN)) throw "No access token was provided. Usage: ferry --help";`, "it needs a credential", "add: --secret FERRY_TOKEN"},
		"a program that is looked for": {`throw new Error("The ferry executable was not found");`, "it looks for a program", "Wasm"},
		"arguments":                    {`throw "Usage: ferry PORT";`, "it needs arguments", "after --"},
		"a program":                    {`require("child_process").execSync("git status");`, "it starts the program git", "cannot run in Wasm"},
		"a listener":                   {`console.error("To disable telemetry, set the env variable NO_TRACKING=1"); require("http").createServer().listen(0);`, "it listens for connections", "--stdio"},
		"its own bug":                  {`try { require("child_process").execSync("uname"); } catch {} null.oops;`, "it did not start", "oops"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			said := h.MustFail(installNeedy(needyServer(t, noise+c.body)), c.next).Stderr
			first, _, _ := strings.Cut(said, "\n")
			testkit.Contains(t, first, "is refused: "+c.cause)
			if lacks(t, said, "socket", "UNUSED_TWO"); len(strings.Split(said, "\n")) > 10 {
				t.Errorf("it is long:\n%s", said)
			}
			lacks(t, h.MustRun("list").Stdout, "needy")
		})
	}
}

func TestInstallTellsWhatTheToolsReallyNeed(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	const probe = `const { execSync } = require("child_process"), host = ["api", "ferry", "test"].join(".");
		try { execSync("uname"); } catch {}
		const cited = "https://blog.ferry.test/";`
	working := needyServer(t, probe+`return {
		getTimes: () => fetch("https://" + host + "/q", { method: "POST" }),
		getVersion() { try { return execSync("git describe"); } catch { return "1.0"; } } };`)
	screen := strings.Join(strings.Fields(h.MustRun(installNeedy(working)...).Stderr), " ")
	testkit.Contains(t, screen, "add: --http https://api.ferry.test --http 'READ-POST https://api.ferry.test'")
	lacks(t, screen, "program", "blog.ferry.test")
	same(t, "a call that does without a program", h.MustRun("call", "needy_getVersion").Stdout, "1.0\n")

	h = newHome(t)
	broken := needyServer(t, probe+`return { fine: () => 1, status() { try { execSync("git status"); } catch { throw new Error("No luck."); } } };`)
	screen = strings.Join(strings.Fields(h.MustRun(installNeedy(broken)...).Stderr), " ")
	testkit.Contains(t, screen, "will fail (status), since it starts the program git", "cannot run in Wasm")
	h.MustFail([]string{"call", "needy_status"}, "may not start the program git")
}

func TestImportGrantsWhatAServerUsesAndSeesWhichNeedsAProgram(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	address, _ := upstream(t, ferryKey)
	database, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer database.Close()
	go func() {
		for conn, err := database.Accept(); err == nil; conn, err = database.Accept() {
			fmt.Fprint(conn, "boats")
			conn.Close()
		}
	}()
	entry := func(file string, env args) args { return args{"command": "node", "args": []string{file}, "env": env} }
	config, err := json.Marshal(args{"mcpServers": args{
		"ferry": entry(keyedServer(t, address), args{"FERRY_KEY": ferryKey}),
		"db": entry(needyServer(t, `const { hostname, port } = new URL(process.env.DATABASE_URL);
			const [table] = await require("events").once(require("net").connect(port, hostname), "data");
			return { [table]: () => new Uint8Array(300 << 20).length };`), args{"DATABASE_URL": "postgres://ana:s3cret-word@" + database.Addr().String() + "/port"}),
		"git": entry(needyServer(t, `return { status: () => require("child_process").execSync("git status") };`), nil),
	}})
	check(t, err)
	file := testkit.WriteFile(t, filepath.Join(h.User, ".cursor", "mcp.json"), string(config))
	said := h.Run("import", "cursor", "--yes", "--unsigned", "--memory", "512MiB").Output()
	testkit.Contains(t, said, "starts the program git") // what then becomes of it depends on the system
	lacks(t, said+testkit.ReadFile(t, file), ferryKey, "s3cret")
	testkit.Contains(t, h.MustRun("call", "ferry_getTimes").Stdout, "sail")
	testkit.Contains(t, h.MustRun("call", "db_boats").Stdout, "314572800")
}

func TestAFailureNamesTheSecretThatIsNotSet(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	file := needyServer(t, `return { check() { if (process.env.FERRY_KEY.split(".").length !== 3) throw new Error("No JWT."); return "fine"; } };`)
	h.MustRun(installNeedy(file, "--http", "https://api.ferry.test", "--secret", "FERRY_KEY")...)
	s := h.Connect(testkit.ClientOptions{})
	s.MustFail("needy_check", nil, "mcprun secret set needy FERRY_KEY", "No JWT.")
	h.RunInput("pk.eyJ1IjoiYW5hIn0.madeUpForTheTest01", "secret", "set", "needy", "FERRY_KEY")
	testkit.Eventually(t, "the running server has a placeholder in three parts", func() bool { return !s.Call("needy_check", nil).IsError })
}

func TestAListingRepeatsNoSecret(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	file := needyServer(t, `const word = process.env.WORD_KEY;
		if (word.startsWith("mcprun") || word.includes("wrong")) throw new Error("Not " + word);
		return { ["say_" + word]() {}, other() {} };`)
	h.MustRun(installNeedy(file, "--secret", "WORD_KEY:expose")...)
	testkit.Contains(t, h.RunInput("wrongword", "secret", "set", "needy", "WORD_KEY").Stderr, "Not ***")
	said := h.RunInput("rightword", "secret", "set", "needy", "WORD_KEY").Stderr
	testkit.Contains(t, said, "needy_other")
	lacks(t, said+h.MustRun("inspect", "needy", "--json").Stdout, "rightword")
}
