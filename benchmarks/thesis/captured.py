"""Splits a suite that a Perl driver runs as a whole into cases that run alone.

The driver runs once, on the unchanged program, with `capture.sh` in its place. Each call becomes
a case that has the same files, arguments and environment, and expects the same exit code and the
output that the driver accepted.
"""

import shlex
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .subject import HARNESS, Case, read, shell

SCRATCH = "thesis/scratch"
"""Where the driver and the cases run, so that paths in their output agree."""


@dataclass(frozen=True)
class Call:
    folder: Path

    def text(self, name: str) -> str:
        return read(self.folder / name)

    def words(self, name: str) -> list[str]:
        return self.text(name).split("\0")[:-1]

    @property
    def output_name(self) -> str:
        return Path(self.text("1.path")).name

    def files(self) -> list[Path]:
        return sorted(path for path in (self.folder / "files").rglob("*") if path.is_file())

    def has_future_files(self) -> bool:
        """Time would catch up with them."""
        return any(path.stat().st_mtime > time.time() for path in self.files())

    def keep(self, root: Path, test: str, program: str, checks_output: bool = True) -> Case:
        """Moves the call into the subject at `root`."""
        kept = f"thesis/captured/{test}"
        variables = [
            shlex.quote(variable)
            for variable in self.words("environment")
            if variable.partition("=")[0] not in ("PATH", "PWD", "OLDPWD", "SHLVL", "_")
        ]
        variables += [
            f'PATH="$root/{Path(program).parent}:$PATH"',
            '${GCOV_PREFIX:+"GCOV_PREFIX=$GCOV_PREFIX"}',
        ]
        is_merged = self.text("1.path") == self.text("2.path")
        streams = '>"$out.1" ' + ("2>&1" if is_merged else '2>"$out.2"')
        streams += ' <"$kept/0"' if (self.folder / "0").exists() else ""
        compared = ["1"] * checks_output + ["2"] * (not is_merged)
        commands = [
            f"root=$PWD kept=$PWD/{kept} out=$PWD/{SCRATCH}",
            f'rm -rf {SCRATCH} && cp -a "$kept/files" {SCRATCH} && cd {SCRATCH} || exit',
            f"env -i {' '.join(variables)} {shlex.join(self.words('arguments'))} {streams}",
            " && ".join(
                [f"test $? = {self.text('status').strip()}"]
                + [f'cmp "$out.{stream}" "$kept/{stream}"' for stream in compared]
            ),
        ]
        (root / kept).parent.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(root / kept, ignore_errors=True)
        self.folder.rename(root / kept)
        return test, "\n".join(commands)


def calls(root: Path, program: str, driver: str) -> Iterator[Call]:
    """Runs the shell commands `driver`. Yields nothing unless they pass."""
    home, scratch = root.parent / "capture", root / SCRATCH
    for folder in (home, scratch):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    (home / "bin").mkdir()
    shutil.copy(HARNESS / "capture.sh", home / "bin" / Path(program).name)
    shutil.copy(root / program, home / "real")
    quoted = shlex.quote(str(home / "bin"))
    if shell(scratch, f"PATH={quoted}:$PATH; ({driver}) >/dev/null; echo passed", check=False):
        found = sorted(home.glob("calls/*"))
        yield from (Call(folder) for folder in found if (folder / "2").exists())
    else:
        print(f"left out, as it does not pass: {driver}")
