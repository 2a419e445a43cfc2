"""Makes calls to a component on wasmtime: oracle.py COMPONENT < CALLS > OUTCOMES.

The package's doc.go describes the JSON of calls, values and outcomes.
"""

import json
import struct
import sys

import wasmtime
from wasmtime import component as wit
from wasmtime.component._types import VariantLikeType

# Otherwise the bindings leave out a variant's case wherever they think that they can guess it.
VariantLikeType._tagged = lambda _self: True

FLOATS = {wit.F32: "<f", wit.F64: "<d"}
WITNESS = "test:guest/witness"


def call(interface, name, *args):
    func = find(interface, name)
    result = func(store, *args)
    func.post_return(store)
    return result


def find(interface, name):
    return instance.get_func(store, instance.get_export_index(store, name, instance.get_export_index(store, interface)))


def decode(t, v):
    match t:
        case wit.F32() | wit.F64():
            return struct.unpack(FLOATS[type(t)], bytes.fromhex(v))[0]
        case wit.Char():
            return chr(v)
        case wit.ListType():
            return bytes.fromhex(v) if isinstance(t.element, wit.U8) else [decode(t.element, e) for e in v]
        case wit.TupleType():
            return tuple(map(decode, t.elements, v))
        case wit.RecordType():
            record = wit.Record()
            for (name, field), e in zip(t.fields, v, strict=True):
                setattr(record, name, decode(field, e))
            return record
        case wit.FlagsType():
            return {name for i, name in enumerate(t.names) if v >> i & 1}
        case wit.EnumType():
            return v[0]
        case VariantLikeType():
            return wit.Variant(v[0], *(decode(dict(t._cases())[v[0]], e) for e in v[1:]))
        case wit.OwnType() | wit.BorrowType():
            return call(WITNESS, "[constructor]cell", v)
    return v


def encode(t, v):
    match t:
        case wit.F32() | wit.F64():
            return struct.pack(FLOATS[type(t)], v).hex() if v == v else "nan"
        case wit.Char():
            return ord(v)
        case wit.ListType():
            return v.hex() if isinstance(t.element, wit.U8) else [encode(t.element, e) for e in v]
        case wit.TupleType():
            return list(map(encode, t.elements, v))
        case wit.RecordType():
            return [encode(field, getattr(v, name)) for name, field in t.fields]
        case wit.FlagsType():
            return sum(1 << i for i, name in enumerate(t.names) if name in v)
        case wit.EnumType():
            return [v]
        case VariantLikeType():
            case = dict(t._cases())[v.tag]
            return [v.tag] if case is None else [v.tag, encode(case, v.payload)]
        case wit.OwnType():
            return call(WITNESS, "[method]cell.value", v)
    return v


def mirror(_store, *args):
    passed.extend(args)
    return args[0] if len(args) == 1 else args


config = wasmtime.Config()
# The baseline compiler, which the bindings have no name for, takes a tenth of the time.
wasmtime._ffi.wasmtime_config_strategy_set(config.ptr(), 2)
config.parallel_compilation = False
engine = wasmtime.Engine(config)
store = wasmtime.Store(engine)
store.set_wasi(wasmtime.WasiConfig())
component = wit.Component.from_file(engine, sys.argv[1])
calls = json.load(sys.stdin)

linker = wit.Linker(engine)
linker.add_wasip2()
linker.add_wasi_http()
with linker.root() as root:
    for name, extern in component.type.imports(engine).items():
        if name.startswith(("test:", "wasi:config/", "wasi:logging/")):
            with root.add_instance(name) as imported:
                for function, export in extern.ty.exports(engine).items():
                    if isinstance(export.ty, wit.FuncType):
                        imported.add_func(function, mirror)
instance = linker.instantiate(store, component)

outcomes = []
for c in calls:
    signature, passed = find(c["interface"], c["name"]).type(store), []
    params = [t for _, t in signature.params]
    result = call(c["interface"], c["name"], *map(decode, params, c["args"]))
    outcomes.append(
        {"result": encode(signature.result, result), "passed": list(map(encode, params, passed)), "seen": call(WITNESS, "seen")}
    )
json.dump(outcomes, sys.stdout)
