"""Turns a plain, compressed or xlsx file into blocks of whole lines."""

import io
import os
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple, TypeVar, cast

from xopen import xopen

from oncoweave.core.errors import InputError

MAX_LINE_BYTES = 64 << 20
MAX_HEADER_LINES = 1_000_000
MAX_EXPANSION = 2000  # times a compressed file's size; gzip cannot reach it, and bzip2 can reach millions
ALWAYS_ALLOWED_BYTES = 16 << 20

_FIRST_BLOCK_BYTES = 1 << 18
_BLOCK_BYTES = 16 << 20
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_LINE_END = re.compile(rb"[\r\n]")


def blocks(path: Path, sheet: str = "") -> Generator[bytes, None, None]:
    """Yield the file in blocks that end with a line feed. The first is small, for a look at the first lines."""
    return _blocks(path, sheet, _BLOCK_BYTES, lambda file, span: span.read(file))


class Span(NamedTuple):
    """Whole lines of an uncompressed file."""

    start: int
    size: int

    def read(self, file: IO[bytes]) -> bytes:
        file.seek(self.start)
        return _with_line_feeds(file.read(self.size))


def blocks_or_spans(path: Path, sheet: str = "") -> Generator[bytes | Span, None, None]:
    """Like `blocks`, but most of an uncompressed file is left for the caller to read, piece by piece."""
    return _blocks(path, sheet, 2 * _BLOCK_BYTES, lambda file, span: span)


_Taken = TypeVar("_Taken")


def _blocks(
    path: Path, sheet: str, span_bytes: int, take: Callable[[IO[bytes], Span], _Taken]
) -> Generator[bytes | _Taken, None, None]:
    with open_bytes(path, sheet) as stream:
        data = bytearray(stream.read(_FIRST_BLOCK_BYTES).removeprefix(_BYTE_ORDER_MARK))
        rest, size, unpacked = b"", len(data), 0
        while size:
            check_expansion(path, stream, unpacked := unpacked + size)
            if len(rest) + size > MAX_LINE_BYTES and not _LINE_END.search(data, 0, MAX_LINE_BYTES + 1 - len(rest)):
                raise InputError(f"{path.name} has a line of over {MAX_LINE_BYTES >> 20} MiB, which is the limit.")
            # A final CR waits for the next block, which may begin with its LF.
            if end := data.rfind(b"\n", 0, size) + 1 or data.rfind(b"\r", 0, size - 1) + 1:
                yield _with_line_feeds(b"".join((rest, memoryview(data)[:end])))
                rest = bytes(data[end:size])
                if isinstance(getattr(stream, "raw", None), io.FileIO) and stream.seekable():
                    stream.seek(-len(rest), os.SEEK_CUR)
                    rest = b""
                    yield from (take(stream, span) for span in _spans(stream, span_bytes))
            else:
                rest += data[:size]
            # One buffer serves every read, since fresh memory costs more than the copy. A small file needs none.
            if len(data) < _BLOCK_BYTES and size >= _FIRST_BLOCK_BYTES - len(_BYTE_ORDER_MARK):
                data = bytearray(_BLOCK_BYTES)
            size = cast(io.BufferedIOBase, stream).readinto(data)
        if rest:
            yield _with_line_feeds(rest).removesuffix(b"\n") + b"\n"


def check_expansion(path: Path, stream: IO[bytes], unpacked: int) -> None:
    """Against the bytes read from the file so far, so that a bomb is refused at its beginning."""
    if unpacked <= ALWAYS_ALLOWED_BYTES or isinstance(stream, io.BytesIO):
        return
    if unpacked > MAX_EXPANSION * os.lseek(stream.fileno(), 0, os.SEEK_CUR):
        problem = f"expands to over {MAX_EXPANSION:,} times its size, which is the limit"
        raise InputError(f"{path.name} {problem}. If you trust it, unpack it yourself.")


def _spans(file: IO[bytes], size: int) -> Iterator[Span]:
    """The full blocks of an uncompressed file. Finding each one's end before reading it saves a copy."""
    start = file.tell()
    while True:
        file.seek(start + size)
        beyond = file.readline(_FIRST_BLOCK_BYTES)
        if not beyond.endswith(b"\n"):
            file.seek(start)
            return
        yield (span := Span(start, size + len(beyond)))
        start += span.size


def decode(block: bytes, path: Path, first_line: int = 1) -> str:
    try:
        if (zero := block.find(b"\0")) >= 0:
            raise UnicodeDecodeError("utf-8", block, zero, zero + 1, "a zero byte")
        return block.decode("utf-8")
    except UnicodeDecodeError as error:
        line = first_line + block.count(b"\n", 0, error.start)
        problem = "it holds a zero byte, as UTF-16 and binary files do" if zero >= 0 else "the encoding is not UTF-8"
        raise InputError(f"{path.name}, line {line}: {problem}. Save the file as UTF-8 text.") from None


def lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines of a file that is no table, such as a list of genes, without their line ends."""
    number = 1
    for block in blocks(path):
        texts = decode(block, path, number).split("\n")[:-1]
        yield from enumerate(texts, start=number)
        number += len(texts)


def _with_line_feeds(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


@contextmanager
def open_bytes(path: Path, sheet: str = "") -> Iterator[IO[bytes]]:
    try:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            from oncoweave.core.formats.workbook import sheet_as_text

            yield io.BytesIO(sheet_as_text(path, sheet))
            return
        # Without a name xopen goes by the content: browsers unpack downloads and leave ".gz" in the name.
        with os.fdopen(os.open(path, os.O_RDONLY), "rb") as file, xopen(file, "rb", threads=0) as stream:
            yield stream
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each decompressor has exceptions of its own
        raise InputError(f"{path.name} is damaged or cut short ({error}). Copy or download it again.") from None
