"""Write a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from puretree.model.errors import DataError

FilePath = str | os.PathLike[str]


class FileError(DataError, OSError):
    """A file cannot be read or written."""


@contextmanager
def replacing(path: FilePath) -> Iterator[TextIO]:
    """Open a UTF-8 file that takes the place of `path` only once it is complete."""
    destination = os.path.realpath(path)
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
