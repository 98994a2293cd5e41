"""Where the command's output goes: results to standard output or a file, notes and progress to standard error."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from math import inf
from time import monotonic
from typing import Any, TextIO

from puretree.base.errors import OptionError
from puretree.base.files import expect_suffix, replacing
from puretree.base.progress import Progress, silent

PROGRESS_DELAY = 0.5  # Seconds. Quick work shows no bar.


def note(text: str) -> None:
    print(text, file=sys.stderr)


def check_destination(path: str | None, *inputs: str, formats: Sequence[str] = ()) -> None:
    """Refuse, before any work, to write over an input, into no folder, or under the name of none of `formats`."""
    if path is None or path == "-":
        return
    if formats:
        expect_suffix(path, *formats)
    if os.path.isfile(path) and any(os.path.exists(each) and os.path.samefile(path, each) for each in inputs):
        raise OptionError(f"{path} is an input of this command; write to another file")
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
        raise OptionError(
            f"cannot write {path}: {'it is a folder' if os.path.isdir(path) else 'its folder does not exist'}"
        )


def destination(path: str | None) -> AbstractContextManager[TextIO]:
    """Open the file named by `-o`, which appears only when complete, or else standard output."""
    return nullcontext(sys.stdout) if path is None or path == "-" else replacing(path)


def write(path: str | None, result: object) -> None:
    with destination(path) as file:
        file.write(str(result).removesuffix("\n") + "\n")


def json_text(document: Any) -> str:
    return json.dumps(_finite(document), indent=1)


def _finite(value: Any) -> Any:
    """JSON has no infinity, so it is written as text."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return str(value) if value in (inf, -inf) else value


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Give a callback that draws a bar, on a terminal only, and wipe the bar afterwards."""
    if not sys.stderr.isatty():
        yield silent
        return
    due = monotonic() + PROGRESS_DELAY

    def show(share: float) -> None:
        nonlocal due
        if monotonic() >= due:
            due = monotonic() + 0.1
            print(f"\r{label} [{'#' * int(30 * share):30}] {share:4.0%}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        print("\r" + " " * (len(label) + 40) + "\r", end="", file=sys.stderr, flush=True)
