import dataclasses
import datetime
import decimal
import enum
import json
import random
import uuid
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, Literal, NamedTuple, NotRequired, Optional, TypedDict, TypeVar

import jsonschema
import pytest

from mcprun import Field
from mcprun.shapes import Mismatch, shape_of
from mcprun.values import plain


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


LEAVES = [
    (str, ["", "é😀", "null"]),
    (int, [0, -5, 2**70]),
    (float, [0.5, -1e300]),
    (bool, [True, False]),
    (bytes, [b"", b"\xff\x00"]),
    (Colour, list(Colour)),
    (Literal["a", 1, False], ["a", 1, False]),
    (datetime.date, [datetime.date(2030, 1, 31)]),
    (datetime.datetime, [datetime.datetime(2030, 1, 31, 1, 2, tzinfo=datetime.UTC)]),
    (datetime.timedelta, [datetime.timedelta(minutes=1.5)]),
    (decimal.Decimal, [decimal.Decimal("0.10")]),
    (uuid.UUID, [uuid.UUID(int=7)]),
    (int | str, [1, "1"]),
    (Annotated[int, "A count.", Field(ge=0)], [3]),
]


def invent(rng, depth):
    """Returns a hint, and a function that makes values of it."""
    kind = rng.randrange(8) if depth else 0
    if kind == 0:
        hint, values = rng.choice(LEAVES)
        return hint, lambda: rng.choice(values)
    (a, make_a), (b, make_b) = invent(rng, depth - 1), invent(rng, depth - 1)
    if kind == 1:
        return list[a], lambda: [make_a() for _ in range(rng.randrange(3))]
    if kind == 2:
        return dict[int, a], lambda: {i: make_a() for i in range(rng.randrange(3))}
    if kind == 3:
        return Optional[a], lambda: rng.choice([None, make_a()])  # noqa: UP045
    if kind == 4:
        return tuple[a, b], lambda: (make_a(), make_b())
    cls = [
        dataclasses.make_dataclass("Record", [("a", a), ("b", b)]),
        TypedDict("Record", {"a": a, "b": b}),
        NamedTuple("Record", [("a", a), ("b", b)]),
    ][kind - 5]
    return cls, lambda: cls(a=make_a(), b=make_b())


@pytest.mark.parametrize("seed", range(10))
def test_any_value_fits_its_schema_and_comes_back_equal(seed):
    rng = random.Random(seed)
    for _ in range(20):
        hint, make = invent(rng, 3)
        shape = shape_of(list[hint])
        value = [make() for _ in range(4)]
        sent = json.loads(json.dumps(shape.trim(plain(value))))
        jsonschema.validate(sent, shape.schema)
        assert shape.decode(sent) == value
        assert not any(word in json.dumps(shape.schema) for word in ("$ref", '"const"', '"type": ['))


@dataclass
class Tree:
    """A node.

    Attributes:
        name: What it is called.
    """

    name: str
    children: list["Tree"] = field(default_factory=list)
    note: str | None = None


def test_a_type_may_contain_itself():
    shape = shape_of(Tree)
    assert shape.schema == {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "What it is called."},
            "children": {"type": "array", "items": {"type": "object"}},
            "note": {"type": "string"},
        },
        "required": ["name"],
    }
    tree = shape.decode({"name": "a", "children": [{"name": "b"}]})
    assert tree == Tree("a", [Tree("b")])
    assert shape.trim(plain(tree)) == {"name": "a", "children": [{"name": "b", "children": []}]}
    with pytest.raises(Mismatch, match=r"^children\[0\].name: 5 is not a string"):
        shape.decode({"name": "a", "children": [{"name": 5}]})


def test_a_typed_dict_keeps_its_optional_keys_absent():
    class Query(TypedDict):
        text: "str"
        page: "NotRequired[Annotated[int, Field(gt=0)]]"

    shape = shape_of(Query)
    assert shape.schema["required"] == ["text"]
    assert shape.schema["properties"]["page"] == {"type": "integer", "exclusiveMinimum": 0}
    assert shape.decode({"text": "a"}) == {"text": "a"}


def test_a_generic_class_takes_its_arguments():
    T = TypeVar("T")

    @dataclass
    class Page(Generic[T]):
        items: list[T]

    assert shape_of(Page[Page[Colour]]).decode({"items": [{"items": ["red"]}]}) == Page([Page([Colour.RED])])


def test_a_union_takes_the_record_that_fits_best():
    short, long = (dataclasses.make_dataclass("Record", [(name, int) for name in names]) for names in ("a", "ab"))
    assert shape_of(short | long).decode({"a": 1, "b": 2}) == long(1, 2)
    assert type(shape_of(float | int).decode(1)) is int


@pytest.mark.parametrize(
    ("hint", "value"),
    [(int, True), (int, 1.5), (int, "1"), (bool, 1), (str, None), (Literal[1], True), (bytes, "!"), (tuple[int, int], [1])],
)
def test_a_value_of_another_type_is_refused(hint, value):
    with pytest.raises(Mismatch):
        shape_of(hint).decode(value)


def test_what_json_has_no_number_for_is_null():
    assert plain([float("nan"), float("inf"), 1.5]) == [None, None, 1.5]
    assert shape_of(Any).decode(None) is None


def test_null_is_listed_and_kept_where_it_is_not_the_default():
    @dataclass
    class Page:
        limit: int | None = 10
        tags: list[str] | None = field(default_factory=list)
        after: str | None = None

    shape = shape_of(Page)
    listed = shape.schema["properties"]
    assert listed["limit"] == {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": 10}
    assert {"type": "null"} in listed["tags"]["anyOf"]
    assert listed["after"] == {"type": "string"}
    assert shape.decode({}) == Page()
    assert shape.decode({"limit": None, "tags": None}) == Page(None, None)
    assert shape.trim(plain(Page(None, None))) == {"limit": None, "tags": None}


def test_a_decimal_may_be_sent_as_a_number():
    shape = shape_of(decimal.Decimal)
    assert [str(shape.decode(value)) for value in (19.99, 20, "19.990")] == ["19.99", "20", "19.990"]
    for value in (True, 0.12345678901234567):
        with pytest.raises(Mismatch):
            shape.decode(value)
