"""Write a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from puretree.base.errors import DataError, OptionError

FilePath = str | os.PathLike[str]


class FileError(DataError, OSError):
    """A file cannot be read or written."""


def path_text(path: FilePath) -> str:
    """Refuse anything but a path."""
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"expected a file's path, not a {type(path).__name__}")
    return os.fspath(path)


def expect_suffix(path: FilePath, *own: str) -> None:
    """Refuse a name that promises another well-known format than the one being written."""
    suffix = os.path.splitext(path_text(path))[1][1:].lower()
    if suffix not in own and suffix in ("svg", "dot", "html", "json", "png", "jpg", "jpeg", "pdf"):
        raise OptionError(f"this writes {' or '.join(f'.{each}' for each in own)}, and not .{suffix}")


@contextmanager
def replacing(path: FilePath) -> Iterator[TextIO]:
    """Open a UTF-8 file that takes the place of `path` only once it is complete."""
    destination = os.path.realpath(path_text(path))
    draft = os.path.join(os.path.dirname(destination), f".{os.urandom(8).hex()}.part")
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # A pipe or a device cannot be replaced.
            with open(path, "w", encoding="utf-8", newline="") as file:
                yield file
            return
        with open(draft, "x", encoding="utf-8", newline="") as file:
            if os.path.exists(destination):
                os.chmod(draft, os.stat(destination).st_mode & 0o777)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, destination)
    except (BrokenPipeError, FileError):
        raise
    except OSError as error:
        raise FileError(f"cannot write {os.fspath(path)}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            os.remove(draft)


def write_text(path: FilePath, text: str) -> None:
    """Write a text atomically."""
    with replacing(path) as file:
        file.write(text)
