import hashlib
import shutil

import pytest

from oncoweave.core import checksums
from oncoweave.core.errors import InputError
from oncoweave.core.formats.bundle import open_bundle
from oncoweave.core.step import REFERENCE, SEAL_FILE
from oncoweave.core.workers import Workers
from oncoweave.runtime.folder import Folder
from oncoweave.runtime.store import Store
from tests.annotation.running import write_vcf
from tests.support import cli


@pytest.fixture
def bundle(demo_bundle, tmp_path):
    return shutil.copytree(demo_bundle, tmp_path / "bundle")


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[at] ^= 1
    path.write_bytes(data)


def test_a_sound_bundle_has_its_true_checksums_without_being_hashed(bundle, tmp_path, monkeypatch):
    hashed, original = [], checksums.file_digest
    monkeypatch.setattr(checksums, "file_digest", lambda path, _: hashed.append(path.name) or original(path))
    store = Store(Folder(tmp_path / "store"))
    files = store.manifest(store.borrow(bundle, REFERENCE.members)).files
    assert files == {name: hashlib.sha256((bundle / name).read_bytes()).hexdigest() for name in REFERENCE.members}
    assert hashed == [SEAL_FILE]


@pytest.mark.parametrize("name", REFERENCE.members)
@pytest.mark.parametrize("earlier_run", [False, True])
def test_one_changed_bit_is_refused(name, earlier_run, bundle, tmp_path):
    line = ("annotate", write_vcf(tmp_path / "a.vcf", []), "--reference", bundle, "--out", tmp_path / "out")
    if earlier_run:
        cli(*line)
    base = open_bundle(bundle).manifest["arrays"]["sequence"][2] + 1000
    flip(bundle / name, base if name == "reference.bin" else 40)
    assert "The reference bundle is damaged" in cli(*line, status=2).err
    assert (tmp_path / "out").exists() == earlier_run


def test_a_damaged_bundle_that_was_uploaded_is_refused(bundle, tmp_path):
    flip(bundle / "reference.bin", 1000)
    store = Store(Folder(tmp_path / "store"))
    artifact = store.adopt("bundle", {name: bundle / name for name in REFERENCE.members})
    with pytest.raises(InputError, match=r"reference\.bin has changed"):
        store.checkout(artifact, tmp_path / "work")


@pytest.mark.parametrize("size", [0, 15, 16, 17, 48])
def test_every_block_and_the_length_count(size, tmp_path, monkeypatch):
    monkeypatch.setattr(checksums, "_BLOCK_BYTES", 16)
    files, data = {name: tmp_path / name for name in ("data", SEAL_FILE)}, bytes(range(size))
    files["data"].write_bytes(data)
    checksums.write_seal(tmp_path, ["data"], Workers(2))
    assert checksums.file_digests(files, Workers(2))["data"] == hashlib.sha256(data).hexdigest()
    edits = [data[:at] + new for at in range(size) for new in (b"", b"\xff" + data[at + 1 :])]
    for changed in (data + b"\0", *edits):
        files["data"].write_bytes(changed)
        with pytest.raises(InputError, match="damaged"):
            checksums.file_digests(files, Workers(2))
