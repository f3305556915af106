"""Fixtures, for `pytest_plugins`."""

import contextlib
import shutil

import pytest
from kinds import write_pair


@pytest.fixture(scope="session")
def pair_folder(tmp_path_factory):
    with contextlib.chdir(folder := tmp_path_factory.mktemp("pair")):
        write_pair()
    return folder


@pytest.fixture
def files(pair_folder, tmp_path, monkeypatch):
    """The working folder holds a copy of the pair."""
    shutil.copytree(pair_folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
