from pathlib import Path

import numpy as np

from oncoweave.core.errors import InputError
from oncoweave.core.formats.records import Records
from oncoweave.core.formats.records_compiled import CompiledRecords


def outcome(kind, block, column):
    records = kind.of(Path("a.vcf"), block, 3)
    try:
        return records.lines.tolist(), records.widths.tolist(), records.text(column).to_pylist()
    except InputError as error:
        return str(error)


def test_the_compiled_records_are_the_plain_ones():
    rng = np.random.default_rng(0)
    parts = [b"\t", b"\t", b"\n", b"#", b" ", b"A", b"1234567", b"b" * 70, "ë".encode(), b"\xff"]
    refused = 0
    for _ in range(1000):
        block = b"".join(parts[at] for at in rng.integers(rng.integers(3, 11), size=rng.integers(80))) + b"\n"
        column = int(rng.integers(4))
        expected = outcome(Records, block, column)
        assert outcome(CompiledRecords, block, column) == expected
        refused += isinstance(expected, str)
    assert 10 < refused < 200
