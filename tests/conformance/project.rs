//! A project in a temporary folder, and what commands do in it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Mutex;

use serde_json::Value;
use tempfile::TempDir;

use crate::kits::Step::{Check, Skip};
use crate::kits::{Kit, Test};

pub const FIRSTFAIL: &str = env!("CARGO_BIN_EXE_firstfail");

/// Names sort as they are written, since that is the order of Rust's harness.
pub const USUAL: [(&str, &[Test]); 2] = [
    (
        "a",
        &[("a1_stock", &[Check("stock")]), ("a2_label", &[Check("label")]), ("a3_skip", &[Skip])],
    ),
    ("b", &[("b1_plain", &[]), ("b2_tax", &[Check("tax")]), ("b3_price", &[Check("price")])]),
];

pub struct Project {
    pub kit: &'static dyn Kit,
    pub scratch: TempDir,
    pub root: PathBuf,
    /// Where commands are called from.
    pub folder: PathBuf,
    pub command: Vec<String>,
    pub variables: Vec<(String, String)>,
    groups: Mutex<BTreeMap<String, Vec<(String, String)>>>,
}

/// What one command did.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    /// The tests that started, in order, in any process.
    pub started: Vec<String>,
    pub processes: Vec<u32>,
    pub verdicts: BTreeMap<String, &'static str>,
}

impl Project {
    pub fn new(kit: &'static dyn Kit, groups: &[(&str, &[Test])]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("a project");
        let project = Self {
            kit,
            folder: root.clone(),
            root,
            scratch,
            command: kit.command(),
            variables: Vec::new(),
            groups: Mutex::default(),
        };
        kit.project().iter().for_each(|(path, text)| project.write(path, text));
        groups.iter().for_each(|(name, tests)| project.write_group(name, tests));
        project
    }

    /// With every test's coverage known.
    pub fn learned(kit: &'static dyn Kit, groups: &[(&str, &[Test])]) -> Self {
        let project = Self::new(kit, groups);
        project.learn();
        project
    }

    pub fn learn(&self) {
        self.wrapped(if self.kit.records_as_it_runs() { "run" } else { "record" }).passes();
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn write_group(&self, name: &str, tests: &[Test]) {
        self.remove_group(name);
        let files = self.kit.group(name, tests);
        files.iter().for_each(|(path, text)| self.write(path, text));
        self.groups.lock().unwrap().insert(name.to_owned(), files);
    }

    pub fn remove_group(&self, name: &str) {
        for (path, _) in self.groups.lock().unwrap().remove(name).unwrap_or_default() {
            fs::remove_file(self.root.join(path)).unwrap();
        }
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old), "{path} lacks {old}");
        self.write(path, &self.read(path).replace(old, new));
    }

    pub fn edit(&self, module: &str, old: &str, new: &str) {
        self.replace(&self.kit.source(module), old, new);
    }

    pub fn add_arguments(&mut self, arguments: &str) {
        self.command.extend(arguments.split_whitespace().map(String::from));
    }

    /// Undoes [`Kit::narrow`].
    pub fn widen(&mut self) {
        (self.command, self.variables) = (self.kit.command(), Vec::new());
    }

    /// Adds top-level keys to `firstfail.toml`.
    pub fn configure(&self, keys: &str) {
        let before = fs::read_to_string(self.root.join("firstfail.toml")).unwrap_or_default();
        self.write("firstfail.toml", &format!("{keys}{before}"));
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.push((name.to_owned(), value.to_owned()));
    }

    pub fn log(&self) -> PathBuf {
        self.scratch.path().join("log")
    }

    pub fn prepare(&self, words: &[String]) -> Command {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(&self.folder).stdin(std::process::Stdio::null());
        for (name, _) in std::env::vars_os() {
            let is_ours = [
                "FIRSTFAIL_",
                "PYTEST_",
                "PYTHON",
                "GIT_",
                "GITHUB_",
                "CARGO_TARGET_",
                "CARGO_BUILD_",
                "RUSTFLAGS",
            ];
            if is_ours.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command
            .env("TEST_LOG", self.log())
            .env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command.envs(self.kit.environment()).envs(self.variables.iter().cloned());
        command
    }

    pub fn execute(&self, words: &[String]) -> Ran {
        fs::write(self.log(), "").unwrap();
        self.outcome(self.prepare(words).output().unwrap())
    }

    pub fn outcome(&self, output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let (stdout, log) = (text(output.stdout), fs::read_to_string(self.log()).unwrap());
        let entries = log.lines().map(|line| line.rsplit_once(' ').unwrap());
        let (started, processes) = entries
            .map(|(name, process)| (name.to_owned(), process.parse::<u32>().unwrap()))
            .unzip();
        let signal = std::os::unix::process::ExitStatusExt::signal(&output.status);
        let code = output.status.code().or(signal.map(|number| 128 + number)).unwrap();
        Ran {
            code,
            verdicts: self.kit.verdicts(&stdout),
            stdout,
            stderr: text(output.stderr),
            started,
            processes,
        }
    }

    pub fn bare(&self) -> Ran {
        self.kit.build(self);
        self.execute(&self.command)
    }

    /// The test command behind firstfail and `arguments`, with the project built for it.
    pub fn words(&self, arguments: &str) -> Vec<String> {
        self.kit.build(self);
        let own = [FIRSTFAIL].into_iter().chain(arguments.split_whitespace()).chain(["--"]);
        own.map(String::from).chain(self.command.clone()).collect()
    }

    pub fn wrapped(&self, arguments: &str) -> Ran {
        self.execute(&self.words(arguments))
    }

    pub fn run(&self, options: &str) -> Ran {
        self.wrapped(&format!("run {options}"))
    }

    /// The output of a command that runs no tests.
    pub fn ask(&self, arguments: &[&str]) -> String {
        let words: Vec<String> =
            [FIRSTFAIL].iter().chain(arguments).map(|word| word.to_string()).collect();
        self.execute(&words).passes().stdout
    }

    pub fn order(&self) -> Vec<String> {
        self.ask(&["order"]).lines().map(String::from).collect()
    }

    /// Each known test's cost.
    pub fn costs(&self) -> BTreeMap<String, f64> {
        let shown: Value = serde_json::from_str(&self.ask(&["show", "--format", "json"])).unwrap();
        let cost = |test: &Value| {
            (test["test"].as_str().unwrap().to_owned(), test["cost"].as_f64().unwrap())
        };
        shown["tests"].as_array().unwrap().iter().map(cost).collect()
    }

    /// One file of the exported store.
    pub fn exported(&self, file: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        self.ask(&["export", folder.path().to_str().unwrap()]);
        fs::read_to_string(folder.path().join(file)).unwrap()
    }

    /// A test's verdicts in the store, oldest first.
    pub fn history(&self, group: &str, name: &str) -> Vec<String> {
        let (history, id) = (self.exported("history.csv"), self.kit.id(group, name));
        let rows = csv::Reader::from_reader(history.as_bytes()).into_records().flatten();
        rows.filter(|row| row[1] == id).map(|row| row[2].to_owned()).collect()
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let identity = [
            "git",
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
        ];
        self.execute(
            &identity.iter().chain(arguments).map(|word| word.to_string()).collect::<Vec<_>>(),
        )
        .passes()
        .stdout
    }

    pub fn commit(&self) {
        self.write(".gitignore", "target/\n");
        self.git(&["init", "--quiet"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--message", "Work"]);
    }

    /// Goes on in another copy of the project.
    pub fn move_to(&mut self, root: PathBuf) {
        (self.folder, self.root) = (root.clone(), root);
    }
}

/// A process that was signalled needs a moment to end, and longer to be reaped.
pub fn has_ended(process: u32) -> bool {
    let is_running = || {
        fs::read_to_string(format!("/proc/{process}/stat"))
            .is_ok_and(|state| !state.contains(") Z "))
    };
    let pause = |_: &u32| std::thread::sleep(std::time::Duration::from_millis(10));
    (0..1000).inspect(pause).any(|_| !is_running())
}

impl Ran {
    #[track_caller]
    pub fn passes(self) -> Self {
        assert_eq!(self.code, 0, "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn fails(self) -> Self {
        assert_ne!(self.code, 0, "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn starts_with(self, test: &str) -> Self {
        assert_eq!(
            self.started.first().map(String::as_str),
            Some(test),
            "{:?}\n{}",
            self.started,
            self.stderr
        );
        self
    }

    /// Exactly these tests started, in any order, skipped ones aside.
    #[track_caller]
    pub fn ran_only(self, tests: &[&str]) -> Self {
        assert_eq!(self.ran(), tests.iter().copied().collect(), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.stderr.contains(text), "`{text}` in:\n{}", self.stderr);
        self
    }

    /// The same tests, verdicts and exit code.
    #[track_caller]
    pub fn matches(self, bare: &Self) -> Self {
        assert!(!bare.verdicts.is_empty(), "{}\n{}", bare.stdout, bare.stderr);
        assert_eq!(
            (&self.verdicts, self.code),
            (&bare.verdicts, bare.code),
            "{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    pub fn ran(&self) -> BTreeSet<&str> {
        self.started.iter().map(String::as_str).filter(|name| !name.ends_with("skip")).collect()
    }

    pub fn our_lines(&self) -> Vec<&str> {
        self.stderr.lines().filter(|line| line.starts_with("firstfail: ")).collect()
    }
}
