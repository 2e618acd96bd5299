"""`--set NAME=VALUE`: a value takes the type of the default that it replaces."""

import ast
import math
from collections.abc import Mapping, Sequence
from typing import Any

from . import CommandError
from .ipynb import suggestion

WORDS = {"true": True, "false": False, "none": None}
KINDS = {bool: "true or false", int: "a whole number", float: "a number"}


def parse(assignments: Sequence[str], defaults: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """The values to set in each notebook, given each one's defaults. A name that none has is refused."""
    values: dict[str, dict[str, Any]] = {notebook: {} for notebook in defaults}
    names = {name for own in defaults.values() for name in own} - {"out"}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not equals:
            raise CommandError(f"--set takes NAME=VALUE, not {assignment!r}")
        if name == "out":
            raise CommandError("choose the folder with --out, not with --set")
        if name not in names:
            raise CommandError(f"these notebooks have no parameter {name!r}.{suggestion(name, names)}")
        for notebook, own in defaults.items():
            if name in own:
                values[notebook][name] = convert(name, text, own[name])
    return values


def convert(name: str, text: str, default: Any) -> Any:
    if isinstance(default, str):
        return text
    value = _literal(text)
    if default is None:
        return value
    kind = type(default)
    if kind in (int, float):
        try:
            value = kind(text)
        except ValueError:
            value = None
    elif kind in (list, tuple) and isinstance(value, list | tuple):
        value = kind(value)
    if type(value) is not kind or (kind is float and not math.isfinite(value)):
        raise CommandError(
            f"{name} takes {KINDS.get(kind, f'a {kind.__name__} like {default!r}')}, not {text!r}"
        )
    return value


def _literal(text: str) -> Any:
    try:
        return WORDS[text.lower()] if text.lower() in WORDS else ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text
