"""The `fuzzygrain` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__

COMMANDS = {
    "reproduce": "run the notebooks and save their figures and tables",
    "verify": "rerun the notebooks and compare their tables with the published ones",
    "report": "run the methods on your own table",
    "notebooks": "copy the course into a folder",
}


class CommandError(Exception):
    """A failure that the user reads as a message, with no traceback."""


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="fuzzygrain", description="Four papers on fuzzy margins and granular neighbourhoods."
    )
    parser.add_argument("--version", action="version", version=f"fuzzygrain {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
            if name in argv[:1]:  # the other commands' imports are not worth waiting for
                module = import_module(f".{name}", __name__)
                module.add_arguments(command)
        args = parser.parse_args(argv)
        return module.run(args) or 0
    except (CommandError, ValueError, OSError) as error:
        print("fuzzygrain:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt as stop:
        print(f"fuzzygrain: {str(stop) or 'interrupted'}", file=sys.stderr)
        return 130
