"""Writes a file whole or not at all."""

import errno
import glob
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import psutil


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Whatever was at `path` stays until the new content is safely on disk."""
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.{os.getpid()}-{secrets.token_hex(4)}.part")
    created = False
    try:
        # Replacing a file needs no right to write to it, so its protection is checked here.
        if target.is_file() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
            raise PermissionError(errno.EACCES, "It is write-protected")
        clear_leftovers(target)
        with draft.open("xb") as file:
            created = True
            if target.is_file():
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        if created:
            draft.unlink(missing_ok=True)


def clear_leftovers(target: Path) -> None:
    """The drafts of a program that was killed while it saved."""
    for draft in target.parent.glob(f".{glob.escape(target.name[:100])}.*.part"):
        writer = re.fullmatch(
            r"(?:(\d+)-)?[0-9a-f]{8}", draft.name[len(target.name[:100]) + 2 : -5]
        )
        if writer and not (writer[1] and psutil.pid_exists(int(writer[1]))):
            with suppress(OSError):
                draft.unlink()


def write_whole(path: Path, content: bytes) -> None:
    with atomic_write(path) as file:
        file.write(content)
