"""A folder that one process writes, and that can be resumed from the moment it exists."""

import hashlib
import json
import logging
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from stentor.errors import StentorError
from stentor.support.files import PathLike, naming, read_text, write_atomically
from stentor.support.plan import Plan
from stentor.support.stamps import read_stamped, stamp
from stentor.version import __version__

_VERSIONS = {"plan": 2, "checkpoint": 3, "result": 1, "assay": 1}
_PLAN = "plan.json"
_CHECKPOINT = "checkpoint.json"
_PREVIOUS = "checkpoint.previous.json"
_LEFTOVERS = (".lock", f".{_PLAN}.partial")
_log = logging.getLogger("stentor")


def fresh_path(label: str) -> Path:
    """The first of runs/LABEL-1, runs/LABEL-2, … that is free."""
    stem = re.sub(r"[^\w-]+", "-", label).strip("-")[:60] or "run"
    return next(path for number in count(1) if not (path := Path("runs", f"{stem}-{number}")).exists())


def require_unused(path: PathLike) -> None:
    folder = Path(path)
    if folder.exists() and (
        not folder.is_dir() or any(each.name not in _LEFTOVERS for each in folder.iterdir())
    ):
        hint = f", or go on with 'stentor resume {path}'" if (folder / _PLAN).exists() else ""
        raise StentorError(f"{path} is in use, and we never overwrite results; choose another folder{hint}")


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()


def _from_version_1(checkpoint: dict[str, Any]) -> dict[str, Any]:
    """Its members faced no test, and it does not say how its task was defined, so all are measured again."""
    for member in (*checkpoint["state"]["population"], *checkpoint["state"]["front"]):
        member.update(shortfall=0.0, lessons=[], passed=False)
    return checkpoint | {"definition": None}


def _from_version_2(checkpoint: dict[str, Any]) -> dict[str, Any]:
    """Its jobs came in rounds of 24, with none left over, and its lineages went by their places."""
    state = checkpoint["state"]
    state.update(issued=24 * state["round"], pending=[])
    for key in ("population", "front"):
        for number, member in enumerate(state[key]):
            member["lineage"] = number if key == "population" else None
    return checkpoint


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def write_json(self, name: str, kind: str, data: dict[str, Any]) -> None:
        content = stamp(kind, _VERSIONS[kind]) | {"version": __version__} | data
        write_atomically(
            self.path / name, json.dumps(content, indent=None if kind == "checkpoint" else 1) + "\n"
        )

    def read_json(self, name: str, kind: str) -> tuple[dict[str, Any], int]:
        text = read_text(self.path / name)
        with naming(self.path / name):
            return read_stamped(text, kind, _VERSIONS[kind])

    @property
    def plan(self) -> dict[str, Any]:
        return self.read_json(_PLAN, "plan")[0]

    def replan(self, plan: Plan) -> None:
        self.write_json(_PLAN, "plan", plan.to_data())

    def keep_a_copy(self, name: str) -> None:
        """Of all that the folder holds, unless an earlier copy has that name."""
        if not (self.path / name).exists():
            partial = self.path / f".{name}.partial"
            shutil.copytree(self.path, partial, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
            partial.rename(self.path / name)

    def save_checkpoint(self, data: dict[str, Any]) -> None:
        if (self.path / _CHECKPOINT).exists():
            (self.path / _CHECKPOINT).replace(self.path / _PREVIOUS)
        try:
            self.write_json(_CHECKPOINT, "checkpoint", {"sha256": _digest(data), "data": data})
        except StentorError as error:
            mend = f"only the work since the last checkpoint is lost; mend that, then run 'stentor resume {self.path}'"
            raise StentorError(f"{error}; {mend}") from None

    def load_checkpoint(self) -> dict[str, Any] | None:
        """The newest whole checkpoint. A torn one is set aside, with a warning."""
        for name in (_CHECKPOINT, _PREVIOUS):
            if not (self.path / name).exists():
                continue
            try:
                stored, version = self.read_json(name, "checkpoint")
            except StentorError:
                stored, version = {}, 0
            if stored.get("sha256") == _digest(stored.get("data")):
                checkpoint = dict(stored["data"])
                for migrate in (_from_version_1, _from_version_2)[version - 1 :]:
                    checkpoint = migrate(checkpoint)
                return checkpoint
            (self.path / name).replace(self.path / f"{name}.damaged")
            going_back = (
                "one checkpoint"
                if name == _CHECKPOINT and (self.path / _PREVIOUS).exists()
                else "to the start"
            )
            _log.warning("%s is damaged; going back %s", self.path / name, going_back)
        return None


@contextmanager
def _locked(path: Path) -> Iterator[RunFolder]:
    # The system releases the lock when its process dies, so a killed run leaves none behind.
    lock = FileLock(path / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise StentorError(
            f"another process is writing {path}; wait for it, or choose another folder"
        ) from None
    except OSError as error:
        raise StentorError(f"cannot write {path}: {error.strerror}") from None
    try:
        yield RunFolder(path)
    finally:
        lock.release()


@contextmanager
def new_folder(path: PathLike, plan: Plan) -> Iterator[RunFolder]:
    """`plan` says what the folder is for. It appears together with the folder."""
    target = Path(path)
    try:
        require_unused(target)
        if existed := target.exists():
            staged = None
        else:
            staged = target.with_name(f".{target.name}.{os.getpid()}")
            staged.mkdir(parents=True, exist_ok=True)
            try:
                RunFolder(staged).replan(plan)
                staged.rename(target)
            finally:
                if staged.exists():
                    (staged / _PLAN).unlink(missing_ok=True)
                    staged.rmdir()
    except OSError as error:
        raise StentorError(f"cannot create {path}: {error.strerror}; choose another folder") from None
    with _locked(target) as folder:
        if existed:
            if (target / _PLAN).exists():
                require_unused(target)
            folder.replan(plan)
        yield folder


@contextmanager
def existing_folder(path: PathLike) -> Iterator[RunFolder]:
    if not (Path(path) / _PLAN).is_file():
        raise StentorError(
            f"{path} is not a run folder (it has no {_PLAN}); give the folder that a command wrote"
        )
    with _locked(Path(path)) as folder:
        yield folder
