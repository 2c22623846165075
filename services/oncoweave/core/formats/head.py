"""Takes a table's first lines, and holds its lines to the limits before anything splits them."""

from contextlib import closing
from pathlib import Path

from oncoweave.core.errors import InputError
from oncoweave.core.formats.layout import SEPARATORS
from oncoweave.core.formats.text import MAX_HEADER_LINES, MAX_LINE_BYTES, blocks

MAX_COLUMNS = 500_000
LINES_FOR_LAYOUT = 20


def first_lines(path: Path, sheet: str) -> bytes:
    head = b""
    with closing(blocks(path, sheet)) as stream:
        for block in stream:
            check_width(block, path)
            head += block
            comments = head.count(b"\n#") + head.startswith(b"#")
            rows = head.count(b"\n") - comments
            if comments > MAX_HEADER_LINES or (not rows and len(head) > MAX_LINE_BYTES):
                limit = f"{MAX_HEADER_LINES:,} lines or {MAX_LINE_BYTES >> 20} MiB"
                raise InputError(f"{path.name} begins with over {limit} of comments, which is the limit. Remove them.")
            if rows >= LINES_FOR_LAYOUT or len(head) > MAX_LINE_BYTES:
                break
    return head


def check_width(block: bytes, path: Path) -> None:
    """Only a line of more bytes than the limit has columns is looked at."""
    start = 0
    while start + MAX_COLUMNS <= len(block):
        if not (end := block.rfind(b"\n", start, start + MAX_COLUMNS) + 1):
            end = block.index(b"\n", start) + 1
            counts = (block.count(separator.encode(), start, end) for separator in SEPARATORS)
            if next(filter(None, counts), 0) >= MAX_COLUMNS:
                raise InputError(f"{path.name} has a line of over {MAX_COLUMNS:,} columns, which is the limit.")
        start = end
