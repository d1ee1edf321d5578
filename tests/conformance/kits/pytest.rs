use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Kit, Step, Test, python, value};

pub struct Pytest {
    pub programs: PathBuf,
}

const SHOP: &str = "import functools

RATE = 303


def price():
    amount = 101
    return amount


def tax():
    return RATE


def compute():
    return 404


@functools.lru_cache(maxsize=None)
def cached():
    return compute()
";

const DEPOT: &str = "import pathlib


def stock():
    count = 202
    return count


def label():
    return int(pathlib.Path(__file__).with_name('label.txt').read_text())
";

const SUPPORT: &str = "import os, time

FLAGS = set()


def log(name):
    with open(os.environ['TEST_LOG'], 'a') as file:
        file.write(f'{name} {os.getpid()}\\n')
    # Keeps the tests' costs alike on a busy machine.
    time.sleep(0.02)
";

const HEADER: &str = "import concurrent.futures, os, pathlib, subprocess, sys, time
import pytest
import depot, shop
from support import FLAGS, log

ROOT = pathlib.Path(shop.__file__).parent
";

impl Pytest {
    pub fn on(pythons: &[&str], pytest: &str) -> Option<&'static Self> {
        Some(Box::leak(Box::new(Self { programs: python::environment(pythons, pytest, true)? })))
    }

    pub fn program(&self, name: &str) -> String {
        self.programs.join(name).to_str().unwrap().to_owned()
    }
}

fn statement(step: Step) -> String {
    let check = |function: &str, call: &dyn Fn(String) -> String| {
        let (module, value) = value(function);
        format!("assert {} == {value}", call(format!("{module}.{function}")))
    };
    match step {
        Step::Check(function) => check(function, &|name| name + "()"),
        Step::CheckInThread(function) => check(function, &|name| format!("concurrent.futures.ThreadPoolExecutor().submit({name}).result()")),
        Step::CheckStockInChild => "assert int(subprocess.check_output([sys.executable, '-m', 'report'], cwd=ROOT)) == 202".into(),
        Step::Sleep(milliseconds) => format!("time.sleep({milliseconds} / 1000)"),
        Step::SetFlag => "FLAGS.add(1)".into(),
        Step::NeedFlag => "assert FLAGS".into(),
        Step::ForbidFlag => "assert not FLAGS".into(),
        // Not in a scout, which loads this module alone.
        Step::FailOnce => "mark = pathlib.Path(os.environ['TEST_LOG'] + '.once'); assert 'test_a' not in sys.modules or mark.exists() or mark.touch()".into(),
        Step::Abort => "os.abort()".into(),
        Step::ExitWithSuccess => "os._exit(0)".into(),
        Step::Edit(module, old, new) => format!("file = ROOT / '{module}.py'; os.environ.get('TEST_EDITS') and file.write_text(file.read_text().replace('{old}', '{new}'))"),
        Step::Skip => "pytest.skip()".into(),
    }
}

impl Kit for Pytest {
    fn project(&self) -> Vec<(String, String)> {
        let files = [
            ("pytest.ini", "[pytest]\npythonpath = .\n"),
            ("shop.py", SHOP),
            ("depot.py", DEPOT),
            ("support.py", SUPPORT),
            ("report.py", "import depot\n\nprint(getattr(depot, 'sto' + 'ck')())\n"),
            ("label.txt", "505"),
        ];
        files.map(|(path, text)| (path.to_owned(), text.to_owned())).into()
    }

    fn group(&self, name: &str, tests: &[Test]) -> Vec<(String, String)> {
        let test = |(name, steps): &Test| {
            let body: String =
                steps.iter().map(|&step| format!("    {}\n", statement(step))).collect();
            format!("\n\ndef test_{name}():\n    log('{name}')\n{body}")
        };
        let text = HEADER.to_owned() + &tests.iter().map(test).collect::<String>();
        vec![(format!("tests/test_{name}.py"), text)]
    }

    fn source(&self, module: &str) -> String {
        format!("{module}.py")
    }

    fn command(&self) -> Vec<String> {
        vec![self.program("pytest"), "-v".into()]
    }

    fn filter(&self, word: &str) -> Vec<String> {
        vec!["-k".into(), word.into()]
    }

    /// Edits come too fast for the seconds in a `.pyc` file, and scenarios pick their own plugins.
    fn environment(&self) -> Vec<(&'static str, &'static str)> {
        vec![
            ("PYTHONDONTWRITEBYTECODE", "1"),
            ("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1"),
            ("COLUMNS", "150"),
        ]
    }

    fn id(&self, group: &str, name: &str) -> String {
        format!("tests/test_{group}.py::test_{name}")
    }

    fn verdicts(&self, stdout: &str) -> BTreeMap<String, &'static str> {
        let verdict = |line: &str| {
            let (name, rest) = line.split_once("::test_")?.1.split_once(' ')?;
            let words = [("PASSED", "pass"), ("FAILED", "fail"), ("SKIPPED", "skip")];
            words
                .into_iter()
                .find(|(word, _)| rest.starts_with(word))
                .map(|(_, verdict)| (name.to_owned(), verdict))
        };
        stdout.lines().filter_map(verdict).collect()
    }

    fn records_as_it_runs(&self) -> bool {
        true
    }
}

/// Before 3.12, coverage comes from probes; from then on, from `sys.monitoring`.
pub fn old_pytest() -> Option<&'static Pytest> {
    Pytest::on(&["3.10", "3.11"], "7.4.4")
}

pub fn new_pytest() -> Option<&'static Pytest> {
    Pytest::on(&["3.15"], "9.2.0")
}

crate::conforms!(old_pytest);
crate::conforms!(new_pytest);
