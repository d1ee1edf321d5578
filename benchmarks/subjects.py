"""The projects that are measured, each unpacked and set up once under `target/benchmarks`."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .watch import Watched, watch

REPOSITORY = Path(__file__).resolve().parent.parent
WORK = Path(os.environ.get("FIRSTFAIL_BENCHMARKS", REPOSITORY / "target" / "benchmarks"))
FIRSTFAIL = os.environ.get("FIRSTFAIL_BINARY", str(REPOSITORY / "target" / "release" / "firstfail"))
PEERS = "pytest==8.4.2 pytest-xdist==3.9.0 pytest-testmon==2.4.2 pytest-ranking==0.3.4"


@dataclass(frozen=True)
class Subject:
    name: str
    version: str
    sources: str
    """The folder of the code that faults go in."""
    packages: str = ""
    """What its tests need; empty for a crate."""
    arguments: str = ""
    variables: tuple[tuple[str, str], ...] = ()

    @property
    def is_crate(self) -> bool:
        return not self.packages

    @property
    def home(self) -> Path:
        python = "" if self.is_crate else f"-python{sys.version_info[0]}.{sys.version_info[1]}"
        return WORK / f"{self.name}-{self.version}{python}"

    @property
    def root(self) -> Path:
        return self.home / "project"

    @property
    def cache(self) -> Path:
        return self.home / "cache"

    @property
    def command(self) -> list[str]:
        runner = ["cargo", "test"] if self.is_crate else [str(self.home / "venv/bin/pytest")]
        return runner + self.arguments.split()

    def run(self, command: list[str], limit: float = 3600) -> Watched:
        env = {**os.environ, "XDG_CACHE_HOME": str(self.cache), "PYTHONHASHSEED": "0"}
        env.update(self.variables, RUST_BACKTRACE="0", COLUMNS="200")
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        return watch(command, self.root, env, limit)

    def firstfail(self, words: str, *more: str) -> list[str]:
        return [FIRSTFAIL, "--format=json", *words.split(), "--", *self.command, *more]

    def forget(self) -> None:
        """Remove all that firstfail has learned or cached."""
        for folder in (self.root / ".firstfail", self.cache):
            shutil.rmtree(folder, ignore_errors=True)

    def prepare(self) -> None:
        ready = self.home / "ready"
        if ready.exists():
            return
        shutil.rmtree(self.home, ignore_errors=True)
        self.home.mkdir(parents=True)
        with tempfile.TemporaryDirectory() as scratch:
            fetch = self._fetch_crate if self.is_crate else self._fetch_package
            shutil.copytree(fetch(Path(scratch)), self.root)
        # Marks the project's root, which would otherwise be this repository's.
        (self.root / "firstfail.toml").touch()
        if self.is_crate:
            with (self.root / "Cargo.toml").open("a") as manifest:
                manifest.write("\n[workspace]\n")
        else:
            _call(self._pip, "install", "--editable", str(self.root), *self.packages.split())
        # Also fills the caches of bytecode and builds.
        first = self.run(self.command)
        (self.home / "first-run.txt").write_text(first.output)
        ready.write_text(str(first.seconds))

    @property
    def patience(self) -> float:
        """After this many seconds, a run with a fault in it counts as hanging."""
        return 10 + 2 * float((self.home / "ready").read_text())

    @property
    def _pip(self) -> str:
        return str(self.home / "venv/bin/pip")

    def _fetch_package(self, scratch: Path) -> Path:
        _call(sys.executable, "-m", "venv", str(self.home / "venv"))
        wanted = [f"--no-binary={self.name}", f"{self.name}=={self.version}"]
        _call(self._pip, "download", "--no-deps", f"--dest={scratch}", *wanted)
        with tarfile.open(next(scratch.glob("*.tar.gz"))) as archive:
            archive.extractall(scratch / "unpacked", filter="data")
        return next((scratch / "unpacked").iterdir())

    def _fetch_crate(self, scratch: Path) -> Path:
        manifest = "[package]\nname = 'fetcher'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n"
        (scratch / "Cargo.toml").write_text(
            f"{manifest}[dependencies]\n{self.name} = '={self.version}'"
        )
        listing = _call(
            "cargo", "metadata", "--format-version=1", f"--manifest-path={scratch}/Cargo.toml"
        )
        found = (p for p in json.loads(listing)["packages"] if p["name"] == self.name)
        return Path(next(found)["manifest_path"]).parent


def _call(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


# Each tool loads only its own plugin, so that none pays for another's.
_NO_PLUGINS = (("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1"),)
_PYTEST = "pytest==8.4.2"

TIMED = [
    Subject("networkx", "3.4.2", "networkx", PEERS, "", _NO_PLUGINS),
    Subject("more-itertools", "10.5.0", "more_itertools", PEERS, "tests", _NO_PLUGINS),
    Subject("marshmallow", "3.26.1", "src", f"{PEERS} simplejson", "", _NO_PLUGINS),
]

# pytest-testmon crashes on it, so only its green runs are timed.
PYGMENTS = Subject(
    "pygments", "2.18.0", "pygments", f"{PEERS} wcag-contrast-ratio", "", _NO_PLUGINS
)

WITH_PLUGINS = [
    Subject(
        "arrow", "1.3.0", "arrow", f"{_PYTEST} pytest-cov pytest-mock pytz dateparser simplejson"
    ),
    Subject(
        "attrs", "24.2.0", "src", f"{_PYTEST} hypothesis cloudpickle pympler pytest-xdist", "-n 2"
    ),
    Subject("cachetools", "5.5.0", "src", f"{_PYTEST} pytest-cov", "--cov=cachetools --cov-branch"),
    Subject(
        "django-filter",
        "24.3",
        "django_filters",
        f"{_PYTEST} pytest-django django<5.2 djangorestframework pytz",
        "--ds=tests.settings",
    ),
    Subject("humanize", "4.11.0", "src", f"{_PYTEST} freezegun pytest-cov", "--color=no"),
    Subject("marshmallow", "3.23.1", "src", f"{_PYTEST} simplejson"),
    Subject("pytest-mock", "3.14.0", "src", f"{_PYTEST} pytest-asyncio mock"),
    Subject(
        "structlog",
        "24.4.0",
        "src",
        f"{_PYTEST} freezegun pretend pytest-asyncio pytest-randomly simplejson",
        "-p randomly -p no:cacheprovider --randomly-seed=1",
    ),
    Subject("tenacity", "9.0.0", "tenacity", f"{_PYTEST} tornado typeguard"),
    Subject(
        "werkzeug",
        "3.1.3",
        "src",
        f"{_PYTEST} pytest-timeout watchdog cryptography ephemeral-port-reserve",
    ),
]

CRATES = [
    Subject("num-bigint", "0.4.6", "src"),
    Subject("bytes", "1.10.1", "src"),
    # It denies warnings, and newer compilers have more of them.
    Subject("http", "1.2.0", "src", variables=(("RUSTFLAGS", "--cap-lints=warn"),)),
]
