"""A folder of results appears whole or not at all, and replaces nothing but our own files."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from bapfate.errors import InputError, require

# Marks a folder as ours, and lists the files in it that we wrote.
CONTENTS = ".bapfate.json"


def require_replaceable(folder: Path) -> None:
    """Refuse, before any work is done, a place that the results could not or must not take."""
    target = folder.resolve()
    remedy = f"Name a new folder, such as {folder / 'results'}."
    require(not Path.cwd().is_relative_to(target), f"{folder} holds the working directory. {remedy}")
    require(not os.path.ismount(target), f"{folder} is a whole drive. {remedy}")
    require(not target.is_file(), f"{folder} is a file. Name a new folder.")
    require(
        not target.exists() or (target / CONTENTS).is_file() or not any(target.iterdir()),
        f"{folder} holds files and is not a folder of bapfate's results, so it is left alone. {remedy}",
    )
    inner = [path for path in target.rglob("*") if path.is_dir() and not path.is_symlink()]
    require(
        not target.exists() or all(map(_is_writable, [target, *inner, *own_files(target)])),
        f"{folder} is write-protected, or something in it is, so it is left alone. Name another folder.",
    )
    parent = next(parent for parent in target.parents if parent.exists())
    writable = parent.is_dir() and _is_writable(parent)
    require(writable, f"{folder} cannot be made in {parent}. Name a place that you may write to.")


def require_not_among_results(inputs: Sequence[Path], folder: Path) -> None:
    """An earlier run's samples.csv can be read as data, and would be lost if that run were replaced."""
    replaced = {path.resolve() for path in own_files(folder)}
    for path in inputs:
        require(
            path.resolve() not in replaced,
            f"{path} is being read, and the results in {folder} would replace it. Name another folder.",
        )


@contextmanager
def claimed(folder: Path, *, wait: bool = False) -> Iterator[None]:
    """Keeps other runs from replacing the folder. Whoever has claimed it can claim it again."""
    # A lock file cannot be removed safely, so it is kept out of the user's folders. Nor can another user open
    # it, so each has their own.
    home = os.path.expanduser("~")  # noqa: PTH111 (Path.home fails where a user has none)
    name = hashlib.sha256(os.fsencode(f"{home}:{folder.resolve()}")).hexdigest()[:16]
    lock = FileLock(Path(tempfile.gettempdir()) / f"bapfate-{name}.lock", is_singleton=True)
    try:
        held = lock.acquire(blocking=wait)
    except Timeout:
        raise InputError(
            f"Another run is writing to {folder}. Wait for it, or name another folder."
        ) from None
    with held:
        yield


@contextmanager
def writing(folder: Path) -> Iterator[Path]:
    """Yields an empty folder, which takes the place of `folder` once it has been filled without error."""
    target = folder.resolve()
    staging, earlier = (target.with_name(f".{target.name}.{state}") for state in ("partial", "replaced"))
    with claimed(folder, wait=True):
        _retire(earlier, target)
        require_replaceable(folder)
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        try:
            yield staging
            names = [path.relative_to(staging).as_posix() for path in _files(staging)]
            (staging / CONTENTS).write_text(json.dumps(names, indent=1), encoding="utf-8")
            if target.exists():
                target.rename(earlier)
            staging.rename(target)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            _retire(earlier, target)


def own_files(folder: Path) -> list[Path]:
    """The files that we wrote there and that still exist."""
    listed = _listed(folder)
    return [path for path in _files(folder) if path.relative_to(folder).as_posix() in listed]


def is_whole(folder: Path) -> bool:
    listed = _listed(folder)
    return bool(listed) and all((folder / name).is_file() for name in listed)


def _listed(folder: Path) -> set[str]:
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        return set(json.loads((folder / CONTENTS).read_text(encoding="utf-8")))
    return set()


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _retire(earlier: Path, target: Path) -> None:
    """Finish a replacement, from whatever moment it was stopped at."""
    if not earlier.exists():
        return
    if not target.exists():
        earlier.rename(target)
        return
    for path in own_files(earlier):
        path.unlink()
        for parent in path.relative_to(earlier).parents[:-1]:
            with suppress(OSError):  # not empty
                (earlier / parent).rmdir()
    (earlier / CONTENTS).unlink(missing_ok=True)
    _carry_over(earlier, target)


def _carry_over(source: Path, target: Path) -> None:
    """Move the user's files. One whose name the new results have taken becomes NAME.kept.SUFFIX."""
    for path in list(source.iterdir()):
        place = target / path.name
        if path.is_dir() and place.is_dir() and not path.is_symlink():
            _carry_over(path, place)
            continue
        while os.path.lexists(place):
            place = place.with_name(f"{place.stem}.kept{place.suffix}")
        path.rename(place)
    source.rmdir()


def _is_writable(path: Path) -> bool:
    # An administrator may write anywhere, but protects a folder for the same reason as others do.
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)
