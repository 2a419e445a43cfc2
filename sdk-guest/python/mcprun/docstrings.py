"""Reads a description, and one for each parameter, from a docstring in Google's, NumPy's or Sphinx's style."""

import inspect
import re
from collections.abc import Iterator

_PARAMETERS = {"args", "arguments", "parameters", "params", "keyword args", "keyword arguments", "other parameters", "attributes"}
# These speak of Python, and mean nothing to a model.
_DROPPED = {"raises", "yields"}

_SPHINX_FIELD = re.compile(r":(\w+)(?: [^:]*?(\w+))?:(?:\s+(.*))?$", re.DOTALL)
_GOOGLE_ENTRY = re.compile(r"(?:[-*] )?`?\**(\w+)`? *(?:\(.*?\) *)?(?::| - )(.*)", re.DOTALL)


def parse(doc: str | None) -> tuple[str, dict[str, str]]:
    """Returns the text without its sections on parameters, and those by name."""
    lines = inspect.cleandoc(doc or "").splitlines()
    kept: list[str] = []
    described: dict[str, str] = {}
    at = 0
    while at < len(lines):
        title, end = lines[at].strip().lower(), at + 1
        if _is_numpy_heading(lines, at) and title in _PARAMETERS | _DROPPED:
            end = next((i for i in range(at + 2, len(lines)) if _is_numpy_heading(lines, i)), len(lines))
            for head, rest in _entries(lines[at + 2 : end] if title in _PARAMETERS else []):
                described.update({name.strip(" *"): _one_line(rest) for name in head.partition(":")[0].split(",")})
        elif title.endswith(":") and title[:-1] in _PARAMETERS | _DROPPED:
            end = _block_end(lines, at)
            if end == at + 1:  # the entries are not indented, so a blank line ends them
                end = next((i for i in range(end, len(lines)) if not lines[i].strip() or _is_title(lines[i])), len(lines))
            for head, rest in _entries(lines[at + 1 : end] if title[:-1] in _PARAMETERS else []):
                if entry := _GOOGLE_ENTRY.match(f"{head} {rest}"):
                    described[entry[1]] = _one_line(entry[2])
        elif field := _SPHINX_FIELD.match(lines[at].strip()):
            end = _block_end(lines, at)
            text = _one_line(" ".join([field[3] or "", *lines[at + 1 : end]]))
            if field[1] in ("param", "parameter", "arg", "argument", "key", "keyword", "ivar", "var") and field[2]:
                described[field[2]] = text
            elif field[1] in ("return", "returns"):
                kept.append("Returns: " + text)
        else:
            kept.append(lines[at])
        at = end
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip(), described


def _is_title(line: str) -> bool:
    return line.strip().lower().partition(":")[0] in ("returns", "raises", "example", "examples") and line.strip()[0].isupper()


def _is_numpy_heading(lines: list[str], at: int) -> bool:
    return at + 1 < len(lines) and bool(lines[at].strip()) and re.fullmatch(r"-{3,}", lines[at + 1].strip()) is not None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _block_end(lines: list[str], at: int) -> int:
    """Returns the index after the last of the lines that are indented under the one given."""
    end = at + 1
    for i in range(at + 1, len(lines)):
        if lines[i].strip():
            if _indent(lines[i]) <= _indent(lines[at]):
                break
            end = i + 1
    return end


def _entries(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Yields each line of a section, with the text that is indented under it."""
    at = 0
    while at < len(lines):
        end = at + 1
        if lines[at].strip():
            end = _block_end(lines, at)
            yield lines[at].strip(), " ".join(lines[at + 1 : end])
        at = end


def _one_line(text: str) -> str:
    return " ".join(text.split())
