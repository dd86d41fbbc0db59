"""Reading users' files and writing ours, with errors that name the cause."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from stentor.errors import StentorError

type PathLike = str | os.PathLike[str]

MOST_MEGABYTES = 50


def read_text(path: PathLike) -> str:
    try:
        with Path(path).open("rb") as file:
            return text_of(file, path)
    except OSError as error:
        raise StentorError(f"cannot read {path}: {error.strerror}; check the path") from None


def text_of(file: IO[bytes], path: PathLike) -> str:
    content = file.read(MOST_MEGABYTES * 2**20 + 1)
    if len(content) > MOST_MEGABYTES * 2**20:
        raise StentorError(f"{path} is larger than the limit of {MOST_MEGABYTES} MB")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise StentorError(f"{path} is not UTF-8 text; save it as plain text in UTF-8")
    if not text.strip():
        raise StentorError(f"{path} is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """After a crash or a full disk the file is either whole or as it was."""
    target = Path(path)
    partial = target.with_name(f".{target.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        if partial.exists():
            partial.unlink()
        raise StentorError(f"cannot write {target}: {error.strerror}") from None


def refuse_existing(path: PathLike, overwrite: bool) -> None:
    if Path(path).exists() and not overwrite:
        raise StentorError(f"{path} exists; choose another name, or ask to overwrite it")
    if not Path(path).absolute().parent.is_dir():
        raise StentorError(f"cannot write {path}: its folder does not exist")


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Puts the file's name before any error about its content."""
    try:
        yield
    except StentorError as error:
        raise type(error)(f"{path}: {error}") from None
