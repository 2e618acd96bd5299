"""Weka's ARFF and KEEL's dialect of it, whose headers declare each column's type."""

import re
from dataclasses import dataclass

import numpy as np

from .grid import MAX_CELLS, TableError, check_size
from .layout import Layout, distinct_names

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
START = re.compile(r"(?:\s*%[^\r\n]*[\r\n])*\s*@(?:relation|attribute)\b", re.I)
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.I)
FIELD = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{QUOTED})(?=\s*(?:,|$))|[^,]*)\s*")
TYPES = {"numeric": "number", "real": "number", "integer": "number", "string": "text", "date": "date"}

Declared = str | list[str]  # a value of TYPES, or the categories


@dataclass
class Relation:
    layout: Layout
    declared: dict[str, Declared]
    target: str | None


def is_arff(text: str) -> bool:
    return bool(START.match(text))


def read_arff(text: str) -> Relation:
    check_size(text.count(","), MAX_CELLS, "cells")
    numbered = ((n, line.strip()) for n, line in enumerate(re.split(r"\r\n|\r|\n", text), start=1))
    source = ((n, line) for n, line in numbered if line and not line.startswith("%"))
    header, types, outputs = [], [], []
    for n, line in source:
        word, rest = [*line.split(None, 1), ""][:2]
        if found := ATTRIBUTE.fullmatch(line):
            header.append(_unquote(found[1]))
            types.append(_declared(found[2], n))
        elif word.lower() in ("@output", "@outputs"):
            outputs = _fields(rest)
        elif word.lower() == "@data":
            break
        elif word.lower() not in ("@relation", "@input", "@inputs"):
            raise TableError(f"line {n} should be an @attribute or @data line.")

    rows, lines = [], []
    zeros = [kind[0] if isinstance(kind, list) else "0" for kind in types]
    for n, line in source:
        row = _sparse(line, zeros, n) if line.startswith("{") else _fields(line)
        if len(row) < len(header) or any(row[len(header) :]):
            raise TableError(f"line {n} has {len(row)} values but {len(header)} attributes are declared.")
        rows.append(row[: len(header)])
        lines.append(n)
        check_size(len(rows) * len(header), MAX_CELLS, "cells")
    if not rows or not header:
        raise TableError("it has no rows after @data.")
    cells = np.array(rows, dtype=object)
    names = distinct_names(header)
    layout = Layout(names, header, cells, np.array(lines), list(range(len(names))))
    target = next((names[header.index(name)] for name in outputs if name in header), None)
    return Relation(layout, dict(zip(names, types, strict=True)), target)


def _declared(text: str, line: int) -> Declared:
    if text.startswith("{") and "}" in text:
        return _fields(text[1 : text.rindex("}")])
    word = re.split(r"\W", text)[0].lower()
    if word not in TYPES:
        raise TableError(f"line {line} declares the type {text!r}, which a flat table cannot hold.")
    return TYPES[word]


def _fields(line: str) -> list[str]:
    if "'" not in line and '"' not in line:
        return [value.strip() for value in line.split("," if "," in line else "\t")]
    return [_unquote(value.strip()) for value in FIELD.findall(line)]


def _sparse(line: str, zeros: list[str], n: int) -> list[str]:
    """{1 x, 3 y}: every value left out is 0, or the first category."""
    row = zeros.copy()
    for entry in filter(str.strip, FIELD.findall(line.strip("{}"))):
        place, value = [*entry.split(None, 1), ""][:2]
        if not place.isdecimal() or int(place) >= len(row):
            raise TableError(f"line {n} has {entry!r}, which is not an attribute's index and a value.")
        row[int(place)] = _unquote(value.strip())
    return row


def _unquote(value: str) -> str:
    if not re.fullmatch(QUOTED, value):
        return value
    return re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t", "r": "\r"}.get(m[1], m[1]), value[1:-1])
