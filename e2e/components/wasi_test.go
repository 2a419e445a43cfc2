package components

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// A guest runs JavaScript that calls WASI. jco made its bindings from WASI's own
// WIT, so a function of ours that has another type traps.
type guest struct {
	*testkit.Session
	t    *testing.T
	home *testkit.Home
}

func startGuest(t *testing.T, h *testkit.Home, flags ...string) *guest {
	file := testkit.WriteFile(t, filepath.Join(t.TempDir(), "guest.wasm"), string(testkit.JcoComponent(t)))
	h.MustRun(append([]string{"install", file, "--unsigned", "--yes"}, flags...)...)
	return &guest{h.Connect(testkit.ClientOptions{}), t, h}
}

// prelude has "attempt", which returns what a function returns or its WASI error's name.
const prelude = `eval const attempt = (f) => { try { return f() } catch (e) { return e.payload?.tag ?? e.payload ?? "err" } };
	const show = (v) => JSON.stringify(v, (_, x) => typeof x === "bigint" ? Number(x) : ArrayBuffer.isView(x) ? text(x) : x);`

// expect runs pairs of code and what it must return, which denials may follow.
func (g *guest) expect(helpers string, pairs ...string) {
	g.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		got := testkit.Text(g.Call("guest_perform", object{"script": prelude + helpers + pairs[i]}))
		returned, denials, _ := strings.Cut(got, "\n")
		want, denied, _ := strings.Cut(pairs[i+1], "\n")
		if returned != want || !strings.Contains(denials, denied) || denied == "" && denials != "" {
			g.t.Errorf("%s\ngot  %.600s\nwant %s", pairs[i], got, pairs[i+1])
		}
	}
}

func (g *guest) expectTrap(code string, want ...string) {
	g.t.Helper()
	g.MustFail("guest_perform", object{"script": prelude + code}, want...)
}

func TestClocksRandomnessAndSettings(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.Env = append(h.Env, "PASSED=on", "PRIVATE=no")
	g := startGuest(t, h, "--env", "CITY=Oslo", "--pass-env", "PASSED", "--secret", "OPEN:expose", "--secret", "KEY:https://api.example.com")
	h.RunInput("seen-value", "secret", "set", "guest", "OPEN")
	h.RunInput("unseen-value", "secret", "set", "guest", "KEY")
	g.Session = h.Connect(testkit.ClientOptions{})
	g.expect("",
		`return [config.get("CITY"), config.get("PASSED"), config.get("PRIVATE"), config.get("OPEN") === "seen-value", config.get("KEY") === "unseen-value"]`, "Oslo,on,,true,false",
		`return [config.getAll().map(([key]) => key), environment.getEnvironment().map(([key]) => key)].join(" ")`, "CITY,KEY,OPEN,PASSED CITY,KEY,OPEN,PASSED,PWD",
		`return show([terminalIn.getTerminalStdin(), terminalOut.getTerminalStdout(), terminalErr.getTerminalStderr()])`, "[null,null,null]",
		`return attempt(() => stdin.getStdin().read(1n))`, "closed",
		`logging.log("critical", "db", "it broke"); stderr.getStderr().write(bytes("on stderr\n")); console.log("on stdout"); return 1`, "1",
		`const start = monotonic.now(), late = monotonic.subscribeDuration(2n ** 64n - 1n), soon = monotonic.subscribeInstant(start + 20_000_000n);
		 return [poll.poll([late, soon, late]), late.ready(), soon.ready(), monotonic.now() - start >= 20_000_000n, monotonic.subscribeInstant(0n).ready()]`, "1,false,true,true,true",
		`return [wall.now().seconds > 1_700_000_000n, wall.resolution().nanoseconds, monotonic.resolution()]`, "true,1000,1000",
		`return [random.getRandomBytes(70000n).length, insecure.getInsecureRandomBytes(0n).length,
			new Set([random.getRandomU64(), random.getRandomU64(), insecure.getInsecureRandomU64(), ...seed.insecureSeed()]).size]`, "70000,0,5",
	)
	testkit.Eventually(t, "the log has the guest's lines", func() bool { return strings.Contains(g.Stderr(), "on stdout") })
	testkit.Contains(t, g.Stderr(), "db: it broke", "on stderr")
	g.expectTrap(`poll.poll([])`, "empty list")
	g.expectTrap(`random.getRandomBytes(1n << 40n)`, "random bytes")
	g.expectTrap(`stderr.getStderr().writeZeroes(1n << 40n)`, "zeroes")
	g.expectTrap(`const big = http.Fields.fromList([["a", bytes("x".repeat(900_000))]]); for (const all = []; ; ) all.push(big.clone())`, "limit of 80 MiB")
}

func TestFiles(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	save(t, h, "big", []byte(strings.Repeat("0123456789", 100_000)))
	for i := range 300 {
		save(t, h, fmt.Sprint("many/", i), nil)
	}
	g := startGuest(t, h, "--write", h.Work+"::/work")
	g.expect(`const [[work]] = preopens.getDirectories(), follow = {symlinkFollow: true};`,
		`return [preopens.getDirectories().map(([, name]) => name), environment.initialCwd(), work.getType(), work.stat().type, work.sync()]`, "/work,/,/work,directory,directory,",
		`const file = open("a", "+c"); file.write(bytes("abcdef"), 0n); file.write(bytes("X"), 2n); file.advise(0n, 0n, "normal"); file.sync(); file.syncData();
		 return show([file.read(3n, 1n), file.read(99n, 4n), file.getType(), file.getFlags().write, file.stat().size])`, `[["bXd",false],["ef",true],"regular-file",true,6]`,
		// Each stream has its own position, and outlives its descriptor.
		`const file = open("a", "+"), out = file.writeViaStream(1n), end = file.appendViaStream(), input = file.readViaStream(0n); drop(file);
		 out.checkWrite(); out.write(bytes("1")); end.blockingWriteAndFlush(bytes("!")); out.write(bytes("2")); out.flush(); out.blockingFlush(); waitFor(out);
		 return [input.skip(1n), input.blockingSkip(1n), input.read(0n).length, text(readAll(input))]`, "1,1,0,2def!",
		`const input = open("big", "").readViaStream(0n), out = open("copy", "wc").writeViaStream(0n); out.splice(input, 5n); out.blockingWriteZeroesAndFlush(0n);
		 return attempt(() => { for (;;) out.blockingSplice(input, 1n << 40n) })`, "closed",
		`const file = open("a", "w"), time = {tag: "timestamp", val: {seconds: 86400n, nanoseconds: 5000}}; file.setTimes({tag: "now"}, time); file.setTimes(time, {tag: "no-change"});
		 return show(file.stat().dataModificationTimestamp)`, `{"seconds":86400,"nanoseconds":5000}`,
		`work.symlinkAt("a", "link"); const file = open("a", "");
		 return [work.readlinkAt("link"), work.statAt({}, "link").type, file.isSameObject(open("link", "")), file.isSameObject(open("big", "")),
			show(file.metadataHash()) === show(work.metadataHashAt(follow, "link")), attempt(() => open("link", "n")),
			attempt(() => work.setTimesAt({}, "link", {tag: "now"}, {tag: "now"}))]`, "a,symbolic-link,true,false,true,loop,unsupported",
		`const folder = open("many", "d"), lists = [folder.readDirectory(), folder.readDirectory()], seen = [new Set(), new Set()];
		 for (let i = 0; i < 602; i++) seen[i % 2].add(lists[i % 2].readDirectoryEntry()?.name);
		 return seen.map((names) => names.size)`, "301,301",
		`const folder = open("many", "d"), file = open("a", "");
		 return [() => folder.statAt(follow, "../a"), () => work.statAt(follow, "/work/a"), () => work.statAt(follow, "../work/a").size, () => work.statAt(follow, ""),
			() => work.statAt(follow, "a/"), () => file.statAt(follow, "x"), () => file.write(bytes("x"), 0n), () => file.writeViaStream(0n), () => folder.read(1n, 0n),
			() => open("a", "wcx"), () => work.removeDirectoryAt("many"), () => file.readDirectory()].map(attempt)`,
		"not-permitted,not-permitted,7,no-entry,not-directory,not-directory,bad-descriptor,bad-descriptor,is-directory,exist,not-empty,not-directory",
		`const out = open("a", "w").writeViaStream(2n ** 64n - 1n);
		 try { out.write(bytes("x")) } catch ({payload}) { return [payload.tag, files.filesystemErrorCode(payload.val) !== undefined, http.httpErrorCode(payload.val),
			payload.val.toDebugString() !== "", attempt(() => out.checkWrite())] }`, "last-operation-failed,true,,true,closed",
		`return attempt(() => work.statAt(follow, "../work/.env"))`, "access\nmay hold credentials",
	)
	if testkit.ReadFile(t, filepath.Join(h.Work, "copy")) != testkit.ReadFile(t, filepath.Join(h.Work, "big")) {
		t.Error("the copy differs")
	}
}

// requests has "begin", which returns a request's body and its future response, and "end", which waits for that.
const requests = `
	function begin(path, {method = "get", headers = [], authority = "%s", options} = {}) {
		const request = new http.OutgoingRequest(http.Fields.fromList(headers.map(([name, value]) => [name, bytes(value)])));
		request.setMethod({tag: method}); request.setScheme({tag: "HTTP"}); request.setAuthority(authority); request.setPathWithQuery(path);
		return {body: method === "get" ? undefined : request.body(), future: handler.handle(request, options)};
	}
	function end({future}) {
		waitFor(future);
		const outcome = future.get().val;
		if (outcome.tag === "err") return outcome.val.tag;
		const body = outcome.val.consume();
		try { return outcome.val.status() + " " + text(readAll(body.stream())) } catch ({payload}) { return http.httpErrorCode(payload.val).tag }
	}
	const put = (sent, data) => dropping(sent.body.write(), (out) => writeAll(out, bytes(data)));
`

func TestHTTP(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/drip":
			w.(http.Flusher).Flush()
			fallthrough
		case "/hang":
			<-r.Context().Done()
		case "/cut":
			w.Header().Set("Content-Length", "10")
			fmt.Fprint(w, "half")
		case "/big":
			fmt.Fprint(w, strings.Repeat("x", 3<<20))
		case "/early":
			_ = http.NewResponseController(w).EnableFullDuplex()
			w.(http.Flusher).Flush()
			fallthrough
		default:
			body, err := io.ReadAll(r.Body)
			w.Header()["X-Twice"] = []string{"1", "2"}
			fmt.Fprintf(w, "%s %s %d %.20s%v", r.Method, r.RequestURI, r.ContentLength, body, r.Header["X-Mine"])
			if err != nil {
				fmt.Fprint(w, "cut off")
			}
		}
	}))
	defer site.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	g := startGuest(t, newHome(t), "--http", site.URL, "--http", closed.URL)
	helpers := fmt.Sprintf(requests, site.Listener.Addr())
	g.expect(helpers,
		`return end(begin("/a?b=c%20d", {headers: [["x-mine", "1"], ["X-Mine", "2"], ["host", "elsewhere"]]}))`, "200 GET /a?b=c%20d 0 [1 2]",
		`return end(begin("@elsewhere/"))`, "200 GET /@elsewhere/ 0 []",
		`const sent = begin("/", {method: "post"}); put(sent, "z".repeat(300_000)); http.OutgoingBody.finish(sent.body, new http.Fields()); return end(sent)`,
		"200 POST / 300000 zzzzzzzzzzzzzzzzzzzz[]",
		// A guest that waits for the response has its body streamed.
		`const sent = begin("/early", {method: "put"}), out = sent.body.write(); out.write(bytes("one "));
		 waitFor(sent.future); out.write(bytes("two")); drop(out); http.OutgoingBody.finish(sent.body); return end(sent)`, "200 PUT /early -1 one two[]",
		`const sent = begin("/", {method: "post"}); put(sent, "part"); drop(sent.body); return end(sent)`, "HTTP-protocol-error\ndropped before its end",
		`const sent = begin("/", {method: "post", headers: [["content-length", "9"]]}); put(sent, "part");
		 return [attempt(() => http.OutgoingBody.finish(sent.body)), end(sent)]`, "HTTP-request-body-size,HTTP-request-body-size\nshorter than",
		`const {future} = begin("/"); waitFor(future); const response = future.get().val.val, headers = response.headers(), body = response.consume();
		 readAll(body.stream()); const again = attempt(() => body.stream()), trailers = http.IncomingBody.finish(body); waitFor(trailers);
		 return show([headers.get("X-TWICE"), attempt(() => headers.delete("x-twice")), future.get().tag, attempt(() => response.consume()), again, trailers.get(), trailers.get().tag])`,
		`[["1","2"],"immutable","err","err","err",{"tag":"ok","val":{"tag":"ok"}},"err"]`,
		`return (await Promise.all([1, 2, 3].map(async () => (await (await fetch("`+site.URL+`/big")).text()).length))).join()`, "3145728,3145728,3145728",
		`return (await fetch("`+site.URL+`", {method: "POST", body: "whole"})).text()`, "POST / 5 whole[]",
		`return end(begin("/cut"))`, "HTTP-response-incomplete\nbroke off",
		`return end(begin("/", {authority: "`+closed.Listener.Addr().String()+`"}))`, "connection-refused\ncould not reach",
		`return end(begin("/", {authority: "ungranted.invalid"}))`, "HTTP-request-denied\n--http http://ungranted.invalid",
		`const options = new http.RequestOptions(); options.setFirstByteTimeout(1_000_000n); options.setConnectTimeout(10n ** 12n);
		 return [options.firstByteTimeout(), options.connectTimeout(), options.betweenBytesTimeout(), end(begin("/hang", {options}))]`, "1000000,1000000000000,,connection-read-timeout",
		`const options = new http.RequestOptions(); options.setBetweenBytesTimeout(1_000_000n); return end(begin("/drip", {options}))`, "connection-read-timeout",
		`globalThis.held = []; return [attempt(() => { for (;;) held.push(begin("/", {method: "post"})) }), held.length > 100 && held.length <= 128]`, "connection-limit-reached,true",
		`const fields = new http.Fields(); fields.append("A", bytes("1")); fields.set("b", [bytes("2"), bytes("3")]); const copy = fields.clone(); fields.delete("a");
		 return show([fields.has("A"), copy.entries(), attempt(() => fields.append("a b", bytes(""))), attempt(() => fields.append("a", bytes("1\r\nHost: x")))])`,
		`[false,[["A","1"],["b","2"],["b","3"]],"invalid-syntax","invalid-syntax"]`,
		`const r = new http.OutgoingRequest(new http.Fields()); r.setMethod({tag: "other", val: "PURGE"}); r.setScheme({tag: "HTTPS"}); r.setPathWithQuery("/a");
		 return show([r.method(), r.scheme(), r.authority(), r.pathWithQuery(), r.headers().entries(), ...[() => r.setAuthority("a/b"), () => r.setPathWithQuery("/a b"),
			() => r.setMethod({tag: "other", val: "A B"}), () => handler.handle(r)].map(attempt)])`,
		`[{"tag":"other","val":"PURGE"},{"tag":"HTTPS"},null,"/a",[],"err","err","err","HTTP-request-URI-invalid"]`,
		`const r = new http.OutgoingResponse(new http.Fields()); r.setStatusCode(404); r.body(); return [r.statusCode(), r.headers().has("a"), attempt(() => r.body())]`, "404,false,err",
	)
	// What an earlier call left under way has ended with it.
	testkit.Eventually(t, "requests work again", func() bool {
		return strings.HasPrefix(testkit.Text(g.Call("guest_perform", object{"script": prelude + helpers + `return end(begin("/"))`})), "200")
	})
}

// jco's bindings, which have a global object of their own, use a class for the network and do not define it.
const sockets = `
	Object.assign(monotonic.now.constructor("return globalThis")(), {import_network_0_2_12$Network: class {}});
	const net = network.instanceNetwork(), here = (port) => ({tag: "ipv4", val: {port, address: [127, 0, 0, 1]}});
	function lookUp(name) {
		const found = [], addresses = names.resolveAddresses(net, name);
		waitFor(addresses);
		for (let address; (address = addresses.resolveNextAddress()); ) found.push(address.val.join("."));
		return found.join(" ");
	}
	function connect(port) {
		const socket = tcp.createTcpSocket("ipv4");
		socket.startConnect(net, here(port));
		waitFor(socket);
		return [socket, ...socket.finishConnect()];
	}
`

// echoServer returns the port of a server that sends back what it gets.
func echoServer(t *testing.T) (port string, heard *testkit.Buffer) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	heard = new(testkit.Buffer)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				_, _ = fmt.Fprint(heard, "[")
				_, _ = io.Copy(io.MultiWriter(heard, conn), conn)
				_, _ = fmt.Fprint(heard, "]")
				_ = conn.Close()
			}()
		}
	}()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), heard
}

func TestSockets(t *testing.T) {
	t.Parallel()
	open, heard := echoServer(t)
	closed, overheard := echoServer(t)
	h := newHome(t)
	g := startGuest(t, h, "--tcp", "localhost:"+open)
	g.expect(sockets,
		// The grant names the host, so its address counts only once it has been looked up.
		`return attempt(() => connect(`+open+`))`, "access-denied\n--tcp 127.0.0.1:"+open,
		`return [lookUp("localhost"), lookUp("::2"), attempt(() => lookUp(""))]`, "127.0.0.1 0.0.0.0.0.0.0.1,0.0.0.0.0.0.0.2,invalid-argument",
		`return attempt(() => lookUp("ungranted.invalid"))`, "access-denied\n--tcp ungranted.invalid:PORT",
		`return attempt(() => connect(`+closed+`))`, "access-denied\n--tcp localhost:"+closed,
		`const [socket, input, out] = connect(`+open+`); out.write(bytes("bye")); [input, out, socket].forEach(drop); return 1`, "1",
	)
	testkit.Eventually(t, "what was written last is sent before the close", func() bool { return heard.String() == "[bye]" })
	g.expect(sockets,
		`const [socket, input, out] = globalThis.kept = connect(`+open+`); out.write(bytes("ping"));
		 return show([socket.remoteAddress().val.port, socket.localAddress().val.address, socket.addressFamily(), socket.isListening(), attempt(() => socket.finishConnect())])`,
		`[`+open+`,[0,0,0,0],"ipv4",false,"not-in-progress"]`,
		`const [socket, input, out] = kept; writeAll(out, bytes("x".repeat(40_000))); socket.shutdown("send");
		 return [attempt(() => out.checkWrite()), text(readAll(input)).replace(/x+/, (xs) => xs.length)]`, "closed,ping40000",
		`const s = tcp.createTcpSocket("ipv6"); s.setKeepAliveEnabled(false); s.setKeepAliveIdleTime(1n); s.setKeepAliveInterval(2n); s.setKeepAliveCount(3);
		 s.setHopLimit(4); s.setReceiveBufferSize(5n); s.setSendBufferSize(6n); s.setListenBacklogSize(7n);
		 s.startBind(net, s.localAddress()); s.finishBind();
		 return [s.keepAliveEnabled(), s.keepAliveIdleTime(), s.keepAliveInterval(), s.keepAliveCount(), s.hopLimit(), s.receiveBufferSize(), s.sendBufferSize(),
			...[() => s.startConnect(net, here(1)), () => s.remoteAddress(), () => s.accept(), () => s.finishListen()].map(attempt)]`,
		"false,1,2,3,4,5,6,invalid-argument,invalid-state,invalid-state,not-in-progress",
		`const s = tcp.createTcpSocket("ipv4"); return [s.keepAliveEnabled(), s.keepAliveIdleTime(), s.keepAliveInterval(), s.keepAliveCount(), s.hopLimit(),
			s.receiveBufferSize(), s.sendBufferSize()].every(Boolean)`, "true",
		`const s = tcp.createTcpSocket("ipv4"); return [() => s.startBind(net, here(0)), () => s.startListen()].map(attempt)`, "access-denied,access-denied\nmay not listen on 127.0.0.1:0",
		`return attempt(() => udp.createUdpSocket("ipv4"))`, "access-denied\nmay not use UDP",
	)
	if overheard.String() != "" {
		t.Errorf("a port that is not granted heard %q", overheard.String())
	}
	testkit.Contains(t, h.MustRun("log", "--json").Stdout, `"localhost:`+open, "UDP")

	h.MustRun("limit", "guest", "--timeout", "3s")
	g.Session = h.Connect(testkit.ClientOptions{})
	g.expectTrap(sockets+`lookUp("localhost"); connect(`+open+`)[1].blockingRead(1n)`, "time limit of 3s")
}
