import os
from pathlib import Path

import pytest

from bapfate.app.staging import CONTENTS, is_whole, own_files, require_replaceable, writing
from bapfate.errors import InputError

FIRST = {"summary.json": "first", "figures/old.png": "first", "model/a.ubj": "first"}
SECOND = {"summary.json": "second", "figures/new.png": "second", "report.html": "second"}
USERS = {"notes.txt": "mine", "figures/edited.png": "mine", "drafts/paper.tex": "mine"}


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write(folder, files):
    with writing(folder) as staging:
        put(staging, files)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != CONTENTS)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_replacing_a_run_drops_its_files_and_keeps_the_users(tmp_path):
    out = tmp_path / "out"
    write(out, FIRST)
    put(out, USERS | {"report.html": "mine"})
    write(out, SECOND)
    assert contents(out) == SECOND | USERS | {"report.kept.html": "mine"}
    assert not (out / "model").exists()
    assert {path.relative_to(out).as_posix() for path in own_files(out)} == set(SECOND)
    assert list(tmp_path.iterdir()) == [out]


def test_a_failure_leaves_the_earlier_run_as_it_was(tmp_path):
    def fail_midway(out):
        with writing(out) as staging:
            put(staging, SECOND)
            raise KeyboardInterrupt

    write(tmp_path / "out", FIRST)
    for name in ("out", "new"):
        with pytest.raises(KeyboardInterrupt):
            fail_midway(tmp_path / name)
    assert contents(tmp_path / "out") == FIRST
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize("moment", range(16))
def test_a_kill_at_any_step_of_a_replacement_loses_nothing(tmp_path, monkeypatch, moment):
    class KilledError(BaseException):
        pass

    out = tmp_path / "out"
    write(out, FIRST)
    put(out, USERS)
    steps = iter(range(moment))

    def until_killed(operation):
        def step(path, *arguments, **keywords):
            # A killed process does nothing more, not even in `finally`.
            if next(steps, None) is None:
                raise KilledError
            return operation(path, *arguments, **keywords)

        return step

    with monkeypatch.context() as patch:
        for name in ("rename", "unlink", "rmdir"):
            patch.setattr(Path, name, until_killed(getattr(Path, name)))
        try:
            write(out, SECOND)
        except KilledError:
            ours = {name: text for name, text in contents(out).items() if text != "mine"}
            assert ours in (FIRST, SECOND, {})
    write(out, SECOND)
    assert contents(out) == SECOND | USERS
    assert list(tmp_path.iterdir()) == [out]


def test_a_folder_that_has_lost_a_file_is_not_whole(tmp_path):
    write(tmp_path / "out", FIRST)
    assert is_whole(tmp_path / "out")
    (tmp_path / "out/model/a.ubj").unlink()
    assert not is_whole(tmp_path / "out")
    assert not is_whole(tmp_path / "absent")


@pytest.mark.parametrize(
    ("out", "reason"),
    [
        ("theirs", "left alone"),
        ("theirs/summary.json", "is a file"),
        ("theirs/summary.json/run", "cannot be made"),
        (".", "working directory"),
        ("..", "working directory"),
    ],
)
def test_places_that_are_not_ours_are_refused(tmp_path, monkeypatch, out, reason):
    monkeypatch.chdir(tmp_path)
    put(tmp_path, {"theirs/summary.json": "another program's"})
    with pytest.raises(InputError, match=reason):
        require_replaceable(Path(out))


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_links_are_neither_replaced_nor_followed_into(tmp_path):
    put(tmp_path, {"data/station.csv": "mine"})
    write(tmp_path / "real", FIRST)
    (tmp_path / "out").symlink_to(tmp_path / "real")
    (tmp_path / "real/data").symlink_to(tmp_path / "data")
    write(tmp_path / "out", SECOND)
    assert (tmp_path / "out").is_symlink()
    assert (tmp_path / "out/data").is_symlink()
    assert (tmp_path / "out/data/station.csv").read_text() == "mine"
    assert (tmp_path / "real/summary.json").read_text() == "second"
