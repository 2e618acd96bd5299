"""The `fuzzygrain` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import io
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from .. import __version__

COMMANDS = {
    "reproduce": "run the notebooks and save their figures and tables",
    "verify": "rerun the notebooks and compare their tables with the published ones",
    "report": "run the methods on your own table",
    "notebooks": "copy the course into a folder",
    "compile": "compile the inner loops now, and not during the first fit",
}


class CommandError(Exception):
    """A failure that the user reads as a message, with no traceback."""


class Stopped(KeyboardInterrupt):
    """A signal to end, raised like Ctrl-C so that kernels and temporary folders are cleared away."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Treat `kill`, a closed terminal and Ctrl-Break as Ctrl-C, unless they are ignored, as by nohup."""
    numbers = [
        number
        for number in signal.Signals
        if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK")
        and signal.getsignal(number) == signal.SIG_DFL
        and threading.current_thread() is threading.main_thread()
    ]

    def handle_all(handler: Any) -> None:
        for number in numbers:
            signal.signal(number, handler)

    def stop(number: int, frame: object) -> None:
        handle_all(lambda *_: None)  # `timeout` signals twice, which would cut the clearing short
        raise Stopped(number)

    handle_all(stop)
    try:
        yield
    finally:
        handle_all(signal.SIG_DFL)


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows lacks most characters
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
        with _stopping_cleanly():
            return module.run(args) or 0
    except (CommandError, ValueError, OSError) as error:
        print("fuzzygrain:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt as stop:
        print(f"fuzzygrain: {str(stop) or 'interrupted'}", file=sys.stderr)
        return 128 + (stop.number if isinstance(stop, Stopped) else signal.SIGINT)
