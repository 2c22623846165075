"""The cache holds machine code, so nobody else may be able to write it."""

import os
import tempfile

import pytest

from oncoweave.core.cache import private_cache

choose = private_cache.__wrapped__
NAME = f"oncoweave-cache-{os.geteuid()}"


@pytest.fixture
def homeless(tmp_path, monkeypatch):
    """Only the temporary folder can be written."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, os.devnull)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / NAME


def test_without_a_home_every_run_gets_the_same_private_folder(homeless):
    assert choose() == choose() == homeless
    assert homeless.stat().st_mode & 0o777 == 0o700


def test_a_chosen_place_comes_first_unless_others_can_write_it(homeless, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "chosen"))
    assert choose() == tmp_path / "chosen" / NAME
    choose().chmod(0o770)
    assert choose() == homeless


def test_a_folder_that_all_can_write_is_not_used(homeless):
    choose().chmod(0o707)
    assert choose() is None


def test_a_link_is_not_followed(homeless, tmp_path):
    (tmp_path / "elsewhere").mkdir(0o700)
    homeless.symlink_to(tmp_path / "elsewhere")
    assert choose() is None


def test_another_users_folder_is_not_used(homeless, tmp_path, monkeypatch):
    someone = os.geteuid() + 1
    (tmp_path / f"oncoweave-cache-{someone}").mkdir(0o700)
    monkeypatch.setattr(os, "geteuid", lambda: someone)
    assert choose() is None
