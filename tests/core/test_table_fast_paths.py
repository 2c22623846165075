"""The fast paths give what a plain reading gives."""

import io

import numpy as np
import pyarrow as pa
import pytest

from oncoweave.core.errors import InputError
from oncoweave.core.formats import few_columns, few_columns_compiled, text
from oncoweave.core.formats.table import open_table
from oncoweave.core.workers import Workers


@pytest.fixture
def cells():
    return np.random.default_rng(0).choice(["0", "1", "-2", "NA", "", "17"], (30, 40)).astype("U8")


def matrix(tmp_path, cells, **options):
    lines = [["gene", "id", *(f"S{at}" for at in range(cells.shape[1]))]]
    lines += [[f"G{at}", "x", *row] for at, row in enumerate(cells)]
    (path := tmp_path / "wide.tsv").write_text("".join("\t".join(line) + "\n" for line in lines))
    return open_table(path).matrix([0], range(2, len(lines[0])), **options)


@pytest.mark.parametrize("odd", ["0", "-1.5", "100", " 1", '"1"'])
def test_short_cells(tmp_path, cells, odd):
    cells[7, 9] = odd
    labels, values = matrix(tmp_path, cells)
    expected = [[float(cell.strip('"').replace("NA", "") or "nan") for cell in row] for row in cells]
    np.testing.assert_array_equal(values, expected)
    assert labels["gene"].to_dict() == {at + 2: f"G{at}" for at in range(30)}


def test_a_bad_short_cell_is_named_unless_its_row_is_skipped(tmp_path, cells):
    cells[7, 9] = "x"
    with pytest.raises(InputError, match="line 9, column 'S9'"):
        matrix(tmp_path, cells)
    labels, values = matrix(tmp_path, cells, keep=lambda rows: (rows["gene"] == "G3").to_numpy())
    assert (labels.index.tolist(), values.shape) == ([5], (1, 40))


def test_concatenated_tables_keep_their_line_numbers(tmp_path):
    (path := tmp_path / "a.tsv").write_text("a\tb\n1\tx\n\n#note\na\tb\n2\ty\n#3\tz\na\tw\n")
    table = open_table(path)
    assert table.read()["a"].to_dict() == {2: "1", 6: "2", 7: "#3", 8: "a"}
    assert table.comments == {"#note"}


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("compiled_from", [0, 1 << 40])
def test_a_few_columns_of_many(tmp_path, monkeypatch, separator, compiled_from):
    monkeypatch.setattr("oncoweave.core.formats.body._COMPILED_FROM_BYTES", compiled_from)
    cells = np.random.default_rng(1).choice(["a", "", "Zoë", "some words"], (40_000, 12)).astype("U12")
    cells[:, 0] = np.arange(len(cells)).astype(str)
    lines = [separator.join(row) + "\n" for row in [[f"c{at}" for at in range(12)], *cells.tolist()]]
    (path := tmp_path / "a.txt").write_text("".join(lines), encoding="utf-8")
    assert open_table(path).read([11, 0, 4]).to_numpy().tolist() == cells[:, [11, 0, 4]].tolist()
    # The cells still add up, since one row's extra cell makes good the next one's lack.
    lines[900], lines[901] = f"x{separator}{lines[900][:-1]}x\n", lines[901].replace(separator, "", 1)
    path.write_text("".join(lines), encoding="utf-8")
    with pytest.raises(InputError, match="line 901"):
        open_table(path).read([4])


@pytest.mark.parametrize("separator", ["\t", ";"])
def test_the_compiled_cut_is_the_plain_one(separator):
    rng = np.random.default_rng(2)
    words = [b"", b"", b"a", "Zoë".encode(), b"b" * 31, b"c" * 32, b"d" * 33, b"e" * 63, b"f" * 200]
    refused = 0
    for _ in range(1500):
        rows, width = rng.integers(1, 9), rng.integers(2, 150)
        grid = [[words[at] for at in row] for row in rng.integers(rng.integers(2, 10), size=(rows, width))]
        wanted = sorted(rng.choice(width, rng.integers(1, min(width, 6) + 1), replace=False).tolist())
        row, other = grid[rng.integers(rows)], grid[rng.integers(rows)]
        match rng.integers(10):
            case 0:
                row.pop()
            case 1:
                row.append(b"")
            case 2:
                other.append(row.pop())
            case 3:
                row[rng.choice(wanted)] = b"\xff"
            case 4:
                row[rng.integers(width)] = b"\n"
        block = b"".join(separator.encode().join(row) + b"\n" for row in grid)
        arguments = (block, separator, block.count(b"\n"), int(width), wanted)
        expected = few_columns.cut_columns(*arguments)
        assert few_columns_compiled.cut_columns(*arguments) == expected
        refused += expected is None
    assert 500 < refused < 1000


@pytest.mark.parametrize("seed", range(40))
def test_a_large_file_is_read_as_a_small_one_is(tmp_path, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    words = ["", "a", "a\x01", "Zoë", "12345678", "123456789", "12345678" * 2, "12345678" * 2 + "9", "f" * 90]
    header = "\t".join(f"c{at}" for at in range(12))
    lines = ["\t".join([f"r{rng.integers(9)}", *row]) for row in rng.choice(words, (600, 11)).tolist()]
    oddities = [
        header,
        "",
        "#note",
        "#" + "\t" * 11,
        lines[0] + "\r",
        'x\t"b\nc"' + "\t" * 10,
        "x\ty",
        "x" + "\tz" * 12,
    ]
    for odd in rng.choice(oddities[: rng.integers(1, 9)], seed % 5 * 3):
        lines.insert(rng.integers(30, len(lines)), odd)
    (path := tmp_path / "a.txt").write_bytes("\n".join([*["#above"] * (seed % 2 * 900), header, *lines]).encode())

    def outcome():
        def listed(rows):
            coded.append(pa.types.is_dictionary(rows.columns[0].type))
            return zip(rows.lines, *(column.to_pylist() for column in rows.columns), strict=True)

        try:
            blocks = open_table(path).map_blocks(listed, ["c11", "c0", "c1", "c4"], Workers(2), ["c11", "c0", "c1"])
            return [row for block in blocks for row in block]
        except InputError as error:
            return str(error)

    coded = []
    expected = outcome()
    monkeypatch.setattr("oncoweave.core.formats.body._COMPILED_FROM_BYTES", 0)
    monkeypatch.setattr(text, "_FIRST_BLOCK_BYTES", 1500)
    monkeypatch.setattr(text, "_BLOCK_BYTES", 1500)
    monkeypatch.setattr(few_columns_compiled, "_PIECE", 1100)
    assert outcome() == expected
    assert any(coded) or isinstance(expected, str)


def test_texts_of_one_hash_stay_apart():
    cells = [f"{at % 100_000}" * (1 + at % 4) for at in range(300_000)]
    block = "".join(f"{cell}\t\n" for cell in cells).encode()
    cutter = few_columns_compiled.Cutter("\t", 2, [0], [0])
    for _ in range(2):
        (column,) = cutter.cut(io.BytesIO(block), len(block))
        assert column.cast(pa.string()).to_pylist() == cells
    assert len(column.dictionary) < len(cells)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_blocks_hold_every_line_once(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(text, "_FIRST_BLOCK_BYTES", 16)
    monkeypatch.setattr(text, "_BLOCK_BYTES", 50)
    rng = np.random.default_rng(3)
    for number in range(60):
        lines = [b"x" * size for size in rng.geometric(1 / rng.choice([3, 40]), 80)]
        content = b"\xef\xbb\xbf" * (number % 2) + ending.join(lines) + ending * (number % 3 > 0)
        (path := tmp_path / "a.txt").write_bytes(content)
        blocks = list(text.blocks(path))
        assert all(block.endswith(b"\n") for block in blocks)
        assert b"".join(blocks) == b"\n".join(lines) + b"\n"


@pytest.mark.parametrize("compiled_from", [0, 1 << 40])
@pytest.mark.parametrize("wanted", [["c1"], None])
def test_a_hole_in_a_download_is_refused_though_its_row_is_full(tmp_path, monkeypatch, compiled_from, wanted):
    monkeypatch.setattr("oncoweave.core.formats.body._COMPILED_FROM_BYTES", compiled_from)
    header, row = "\t".join(f"c{at}" for at in range(12)).encode() + b"\n", b"\t".join([b"cell"] * 12) + b"\n"
    holed = row[:32] + bytes(50 * len(row)) + row[32:]
    (path := tmp_path / "a.txt").write_bytes(header + row * 10_000 + holed + row * 10)
    with pytest.raises(InputError, match="line 10002: it holds a zero byte"):
        open_table(path).read(wanted)
