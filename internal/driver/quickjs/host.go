package quickjs

import (
	"context"
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"net/http"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/sys"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// engineModule is the import module of quickjs.wasm.
const engineModule = "env"

var engineFuncs = []engine.Func{
	engineFunc("host_call", 5, 1, (*script).hostCall),
	engineFunc("host_promise_rejection", 3, 0, (*script).noteRejection),
	engineFunc("host_get_timezone_offset", 2, 1, func(s *script, stack []uint64) {
		s.journal.touch()
		_, offset := time.Unix(int64(stack[0]<<32|uint64(uint32(stack[1]))), 0).In(s.launch.zone()).Zone()
		stack[0] = api.EncodeI32(int32(offset))
	}),
	engineFunc("host_interrupt", 0, 1, answerZero), // the meter interrupts the engine
	engineFunc("host_module_normalize", 2, 1, (*script).nameImport),
	engineFunc("host_module_load", 2, 1, (*script).loadImport),
}

func answerZero(_ *script, stack []uint64) { stack[0] = 0 }

func engineFunc(name string, params, results int, run func(*script, []uint64)) engine.Func {
	return engine.I32Func(engineModule, name, params, results, func(_ context.Context, in *engine.Instance, stack []uint64) {
		s, ok := in.State.(*script)
		if !ok {
			panic(fmt.Errorf("its engine called %s before it had started", name))
		}
		s.inside(func() { run(s, stack) })
	})
}

type object = map[string]any

// asText is JSON for the platform, which takes strings.
func asText(value any) string { return string(sandbox.JSON(value)) }

func (s *script) noteRejection(stack []uint64) {
	s.rejections = true
	result, _ := s.apply(s.entry("rejection"), stack[0], stack[1], s.value(int(uint32(stack[2]))))
	s.free(result)
}

// hostCall is mcprunHost(operation, params, data). A failure is thrown as JSON.
func (s *script) hostCall(stack []uint64) {
	const maxOperationName = 32
	if uint32(stack[3]) != 3 {
		panic(errors.New("it called the host without three arguments"))
	}
	arg := func(i uint64) jsValue { return s.word(stack[4] + 4*i) }
	op := jsOperation{Name: string(s.text(arg(0), maxOperationName)), Params: s.text(arg(1), sandbox.MaxRequestHead)}
	if load := loaderOperations[op.Name]; load != nil {
		stack[0] = s.loader.run(load, op.Params, arg(2))
		return
	}
	if examine := valueOperations[op.Name]; examine != nil {
		stack[0] = examine(&s.jsEngine, op.Params, arg(2))
		return
	}
	pointer, length, release := s.lend(arg(2))
	data := s.Bytes(pointer, length)
	result, err := s.operate(op, data)
	s.journal.record(s, op, data, result, err)
	if err != nil {
		result = s.failure(err)
	}
	value := s.value(result)
	release()
	if stack[0] = value; err != nil {
		s.free(s.call("qjs_throw", value), value)
		stack[0] = 0
	}
}

// A jsError is a failure with the code that Node would give it.
type jsError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *jsError) Error() string { return e.Message }

func (s *script) failure(err error) string {
	coded, ok := errors.AsType[*jsError](err)
	if !ok {
		coded = &jsError{"ERR_MCPRUN", err.Error()}
	}
	return asText(jsError{coded.Code, s.Sandbox.Secrets.Scrub(coded.Message)})
}

// A jsOperation is one request of the platform to the host.
type jsOperation struct {
	Name   string
	Params []byte
}

// jsParams holds the parameters of every operation but those of the network and of crypto.
type jsParams struct {
	Name, Path, To string
	Key            []byte
	ID, FD, Code   int
	Flags, Length  int64
	Position       int64
	Mode           *uint32
	Atime, Mtime   float64
}

// operate returns nil, a string, a jsText or bytes. data is a view of the
// guest's memory, and so may the result be.
func (s *script) operate(op jsOperation, data []byte) (any, error) {
	if result, found, err := s.operateNetwork(op, data); found {
		return result, err
	}
	if op.Name == "crypto" || op.Name == "cryptoRandom" {
		return s.compute(op, data)
	}
	var p jsParams
	if len(op.Params) > 0 {
		if err := json.Unmarshal(op.Params, &p); err != nil {
			return nil, &jsError{"EINVAL", "an argument has the wrong type"}
		}
	}
	switch op.Name {
	case "encode":
		return data, nil
	case "decode":
		return wellFormed(data), nil
	case "stdout":
		_, err := s.conn.Write(data)
		return nil, err
	case "stderr":
		_, err := s.Stderr.Write(s.toSourceLines(data))
		return nil, err
	case "now":
		return strconv.FormatFloat(s.now(), 'f', -1, 64), nil
	case "followJobs":
		s.followsJobs = true
		return nil, nil
	case "memory":
		return asText(object{"size": len(s.Memory()), "limit": int64(s.Sandbox.Limits.Memory)}), nil
	case "compress":
		return compress(s.Ctx, p.Name, p.Code, data)
	case "decompress":
		return decompress(p.Name, data)
	case "crc32":
		return asText(crc32.Update(uint32(p.Position), crc32.IEEETable, data)), nil
	case "launch":
		s.launch.Cwd = s.Files.WorkDir()
		return asText(s.launch), nil
	case "zone":
		return strconv.Quote(s.launch.zone().String()), nil
	case "setZone":
		s.launch.location = namedZone(p.Name)
		return nil, nil
	case "zoneAt":
		return zoneAt(p.Name, p.Position)
	case "program": // the platform fails the attempt by itself
		denial := &hostfuncs.Denial{Action: "start", Resource: fmt.Sprintf("the program %.200s", p.Name), Reason: "a plugin in Wasm cannot start other programs"}
		_ = hostfuncs.CallFrom(s.Ctx).Deny(denial)
		return nil, nil
	case "exit":
		panic(sys.NewExitError(uint32(p.Code)))
	case "random":
		return s.random(p.Length)
	case "hash":
		return digest(p.Name, p.Key, data)
	case "charset", "transcode":
		return transcode(op.Name == "charset", p.Name, data)
	case "statusTexts":
		return statusTexts(), nil
	}
	return s.files.operate(op.Name, p, data)
}

// A jsLaunch is what a script is started with.
type jsLaunch struct {
	Args []string          `json:"args"`
	Env  map[string]string `json:"env"`
	Cwd  string            `json:"cwd"`

	location *time.Location
}

func (s *script) random(length int64) ([]byte, error) {
	if length < 0 || length > sandbox.MaxOutput {
		return nil, &jsError{"ERR_OUT_OF_RANGE", "the number of random bytes is out of range"}
	}
	data := make([]byte, length)
	_, err := io.ReadFull(s.Random(), data)
	return data, err
}

// digest returns a hash of data, or its HMAC if there is a key.
func digest(name string, key, data []byte) ([]byte, error) {
	algorithm := map[string]func() hash.Hash{
		"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	}[name]
	if algorithm == nil {
		return nil, &jsError{"ERR_OSSL_EVP_UNSUPPORTED", fmt.Sprintf("the hash %.40q is not available in mcprun: use MD5, SHA-1 or SHA-2", name)}
	}
	h := algorithm()
	if key != nil {
		h = hmac.New(algorithm, key)
	}
	h.Write(data)
	return h.Sum(nil), nil
}

// wellFormed replaces what is not UTF-8 as the standard says. The engine would
// read the bytes of a surrogate as one.
func wellFormed(data []byte) jsText {
	if len(data) > sandbox.MaxOutput || utf8.Valid(data) {
		return data
	}
	text, _ := unicode.UTF8.NewDecoder().Bytes(data) // it replaces, and never fails
	return text
}

// transcode returns data as text, or just the encoding's standard name.
func transcode(nameOnly bool, label string, data []byte) (any, error) {
	encoding, err := htmlindex.Get(label)
	switch {
	case err != nil:
		return nil, err
	case nameOnly:
		return htmlindex.Name(encoding)
	case len(data) > sandbox.MaxOutput:
		return nil, sandbox.OutputLimit()
	}
	text, err := encoding.NewDecoder().Bytes(data)
	return jsText(text), err
}

func statusTexts() string {
	texts := map[int]string{}
	for status := range 600 {
		if text := http.StatusText(status); text != "" {
			texts[status] = text
		}
	}
	return asText(texts)
}
