"""Putting one clean run's notebook and exhibits in place of the last one's."""

import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode

from .. import _paths

EXHIBIT = re.compile(r"fig_.+\.(png|pdf)|table_.+\.(csv|tex)|claims\.csv")


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write every file beside its place before moving any in, so that a full disk replaces nothing."""
    changed = {path: data for path, data in files.items() if not path.exists() or path.read_bytes() != data}
    drafts = {path: path.with_name(f".{path.name}.new") for path in changed}
    try:
        for path, data in changed.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path].write_bytes(data)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def publish(notebook: bytes, target: Path, staged: Path, figures: Path) -> None:
    """Exhibits that the notebook no longer makes are removed. Other files in `figures` are left alone."""
    files = {figures / p.relative_to(staged): p.read_bytes() for p in staged.rglob("*") if p.is_file()}
    write_files({**files, target: notebook})
    for old in figures.glob("*"):
        if EXHIBIT.fullmatch(old.name) and old not in files:
            old.unlink()


def drop_machine_details(notebook: NotebookNode) -> None:
    """Take this machine's folders and memory addresses out of what the cells printed."""
    scratch = re.escape(tempfile.gettempdir()) + r"[/\\](?:fuzzygrain-|ipykernel_)\w+"
    folders = "|".join([scratch, re.escape(sys.prefix), re.escape(str(_paths.ROOT))])
    details = re.compile(rf"(?<![\w/])(?:{folders})[/\\]| at 0x[0-9a-fA-F]+(?=>)")
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            holder, key = (output.data, "text/plain") if "data" in output else (output, "text")
            if key in holder:
                holder[key] = details.sub("", holder[key])
