"""A real project with three breaking edits and a harmless one."""

import contextlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from ..subjects import FIRSTFAIL, WORK
from ..table import show
from ..watch import Watched, watch

Edit = tuple[str, str, str]
"""A file, a text in it, and what replaces the text's first occurrence."""


@dataclass(frozen=True)
class Case:
    name: str
    setup: str
    """Shell commands that fetch it from a registry into the folder `project`, and set it up."""
    command: tuple[str, ...]
    verdict: str
    """Matches the runner's own line for each test; its groups are what must be the same."""
    failure: str
    """Matches the runner's first word of a failure."""
    breaking: tuple[Edit, ...]
    harmless: Edit
    build: str = ":"
    """Shell commands to run after an edit, untimed."""
    learn: str = "record"
    """Or `run`, for a runner that records as it runs."""
    coverage_build: str = ":"
    """Shell commands that make a build to record, where the plain one will not do."""

    @property
    def home(self) -> Path:
        return WORK / f"runner-{self.name}"

    @property
    def root(self) -> Path:
        return self.home / "project"

    @property
    def _store(self) -> Path:
        return self.root / ".firstfail/store.sqlite"

    def prepare(self) -> None:
        """Fetch, build and learn, once."""
        if (self.home / "learned").exists():
            return
        if not (self.home / "fetched").exists():
            shutil.rmtree(self.home, ignore_errors=True)
            self.home.mkdir(parents=True)
            _shell(self.setup, self.home)
            # Marks the project's root, which would otherwise be this repository's.
            (self.root / "firstfail.toml").touch()
            (self.home / "fetched").touch()
        _shell(self.coverage_build, self.root)
        print(self._run(self.learn).output.splitlines()[-1])
        _shell(self.build, self.root)
        print(self._run("run").output.splitlines()[-1])
        shutil.copy(self._store, self.home / "learned")

    def verdicts(self) -> None:
        rows: list[list[object]] = []
        for edit in (None, *self.breaking):
            bare, ours = self._run(None, edit), self._run("run", edit)
            (self.home / f"verdicts-{len(rows)}.txt").write_text(bare.output + ours.output)
            expected, found = (self._verdicts(ran) for ran in (bare, ours))
            is_same = expected == found and bool(bare.code) == bool(ours.code)
            row: list[object] = [edit[2] if edit else "none", len(expected)]
            row += ["same" if is_same else "DIFFERENT", f"{bare.code}, {ours.code}"]
            rank = (ours.summary["first_failure"] or {}).get("rank")
            rows.append(row + ([bare.failure_seconds, ours.failure_seconds, rank] if edit else []))
        header = ["edit", "tests", "verdicts", "exit codes", "bare wait", "our wait", "rank"]
        show(f"{self.name}: verdicts", header, rows)

    def green(self, repeats: int) -> None:
        rows: list[list[object]] = []
        for name, verb, edit in (
            ("no edit", "run", None),
            ("harmless edit", "run", self.harmless),
            ("recording", "record", None),
        ):
            pairs = []
            for repeat in range(repeats):
                sides = (verb, None) if repeat % 2 else (None, verb)
                seconds = {side: self._green_seconds(side, edit) for side in sides}
                pairs.append((seconds[None], seconds[verb]))
            bare, ours = (median(pair[side] for pair in pairs) for side in (0, 1))
            ratios = [pair[1] / pair[0] for pair in pairs]
            rows.append([name, bare, ours, ours / bare, min(ratios), max(ratios)])
        header = ["run", "bare", "ours", "ratio", "least ratio", "greatest ratio"]
        show(f"{self.name}: green runs", header, rows)

    def _green_seconds(self, verb: str | None, edit: Edit | None) -> float:
        ran = self._record_afresh() if verb == "record" else self._run(verb, edit)
        if ran.code != 0:
            side = f"firstfail {verb}" if verb else "the bare command"
            raise SystemExit(f"{ran.output}\n{self.name}: {side} exited with {ran.code}")
        return ran.seconds

    def _record_afresh(self) -> Watched:
        """From an empty store. The build to record is made and unmade untimed."""
        for path in self._store.parent.glob(f"{self._store.name}*"):
            path.unlink()
        try:
            _shell(self.coverage_build, self.root)
            return self._watch("record")
        finally:
            _shell(self.build, self.root)

    def _verdicts(self, ran: Watched) -> set[object]:
        # Gradle prints a line in parts, and firstfail's may come between them.
        output = re.sub(r"(?<= )\nFAILED \S+::.*\n", "", ran.output)
        return set(re.findall(self.verdict, output, re.MULTILINE))

    def _run(self, verb: str | None, edit: Edit | None = None) -> Watched:
        """Each run meets the edit afresh, and the store as it was first learned."""
        if verb and (self.home / "learned").exists():
            shutil.copy(self.home / "learned", self._store)
        with self._edited(edit) if edit else contextlib.nullcontext():
            return self._watch(verb)

    def _watch(self, verb: str | None) -> Watched:
        ours = [FIRSTFAIL, "--format=json", verb, "--"] if verb else []
        pattern = re.compile(f"^FAILED |{self.failure}")
        return watch([*ours, *self.command], self.root, dict(os.environ), pattern=pattern)

    @contextlib.contextmanager
    def _edited(self, edit: Edit) -> Iterator[None]:
        path, old, new = self.root / edit[0], edit[1].encode(), edit[2].encode()
        before = path.read_bytes()
        assert old in before, edit
        try:
            path.write_bytes(before.replace(old, new, 1))
            _shell(self.build, self.root)
            yield
        finally:
            path.write_bytes(before)
            _shell(self.build, self.root)


def _shell(commands: str, folder: Path) -> None:
    subprocess.run(["bash", "-ec", commands], cwd=folder, check=True, stdout=subprocess.DEVNULL)
