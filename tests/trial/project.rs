//! A scratch project with patches, a suite folder and a cache beside it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use serde_json::Value;
use tempfile::TempDir;

pub const SHOP: &str = "price() { echo 101; }\n\nstock() { echo 202; }\n\nunused() { echo 0; }\n";

pub struct Project {
    _home: TempDir,
    pub home: PathBuf,
    pub root: PathBuf,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let project = Self { root: home.join("shop"), home, _home: scratch };
        project.write("firstfail.toml", "");
        files.iter().for_each(|(name, text)| project.write(name, text));
        fs::create_dir(project.home.join("patches")).unwrap();
        project
    }

    /// Shell functions, with these tests and a custom runner. `$LOG` lists the tests that start.
    pub fn shell(tests: &[(&str, &str)]) -> Self {
        let settings = r#"[runner]
build = ["sh", "-n", "shop.sh"]
list = ["ls", "tests"]
run = ["sh", "-c", 'echo "$0" >> "$LOG"; . ./shop.sh; . "./tests/$0"', "{test}"]
skip-codes = [77]
"#;
        let project = Self::new(&[("firstfail.toml", settings), ("shop.sh", SHOP)]);
        let usual = [
            ("price", "test $(price) = 101"),
            ("stock", "test $(stock) = 202"),
            ("total", "test $(($(price) + $(stock))) = 303"),
        ];
        for (name, text) in usual.iter().chain(tests) {
            project.write(&format!("tests/{name}"), text);
        }
        project
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap_or_default()
    }

    /// Writes a patch that replaces `old` in `file`, as `diff` prints it.
    pub fn patch(&self, name: &str, file: &str, old: &str, new: &str) {
        assert!(self.read(file).contains(old));
        self.write("../edited", &self.read(file).replacen(old, new, 1));
        let diff = self.command("diff").args(["-u", file, "../edited"]).output().unwrap().stdout;
        let diff = String::from_utf8(diff).unwrap().replacen("../edited", "what it does", 1);
        self.write(&format!("../patches/{name}.diff"), &diff);
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.root).env("XDG_CACHE_HOME", self.home.join("cache"));
        command.env("LOG", self.home.join("log")).env("GIT_CONFIG_GLOBAL", "/dev/null");
        command.env_remove("FIRSTFAIL_STORE").env_remove("PYTHONDONTWRITEBYTECODE");
        command
    }

    pub fn shell_out(&self, script: &str) {
        let output = self.command("sh").args(["-ec", script]).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    }

    pub fn commit(&self, subject: &str) {
        self.shell_out(&format!("git init -q; git add -A; git -c user.name=a -c user.email=a@example.org commit -qm '{subject}'"));
    }

    /// Of `../patches` and into `../suite`, unless `arguments` say otherwise.
    pub fn trial_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_firstfail"));
        command.args(["--format=json", "trial"]);
        let lacks = |option| !arguments.contains(&option);
        command.args((lacks("--revert") && lacks("--patches")).then_some("--patches=../patches"));
        command.args(lacks("--out").then_some("--out=../suite")).args(arguments);
        command
    }

    /// The result of a trial that succeeds, and leaves every file of the project as it was.
    pub fn trial(&self, arguments: &[&str]) -> Value {
        let before = stamps(&self.root);
        let output = self.trial_command(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(stamps(&self.root), before);
        serde_json::from_slice(&output.stdout).unwrap()
    }

    pub fn complaint(&self, arguments: &[&str]) -> String {
        let output = self.trial_command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    }

    /// The rows of one of the suite's tables, cut to their first columns.
    pub fn rows(&self, table: &str, columns: usize) -> Vec<String> {
        let reader = csv::Reader::from_path(self.home.join("suite").join(table)).unwrap();
        let row = |row: csv::StringRecord| Vec::from_iter(row.iter().take(columns)).join(" ");
        reader.into_records().map(Result::unwrap).map(row).collect()
    }
}

/// Each patch with its outcome.
pub fn outcomes(result: &Value) -> Vec<String> {
    let line =
        |patch: &Value| ["patch", "outcome"].map(|key| patch[key].as_str().unwrap()).join(" ");
    result["patches"].as_array().unwrap().iter().map(line).collect()
}

fn stamps(folder: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        all.insert(entry.path(), entry.metadata().unwrap().modified().unwrap());
        if entry.file_type().unwrap().is_dir() {
            all.extend(stamps(&entry.path()));
        }
    }
    all
}
