//! Runs the binary on a suite folder.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Folder {
    pub path: PathBuf,
    _owner: Option<TempDir>,
}

pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn json(&self) -> Value {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }
}

impl Folder {
    pub fn at(path: &Path) -> Self {
        Self { path: path.to_owned(), _owner: None }
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let owner = TempDir::new().unwrap();
        files
            .iter()
            .for_each(|(name, text)| std::fs::write(owner.path().join(name), text).unwrap());
        Self { path: owner.path().to_owned(), _owner: Some(owner) }
    }

    /// Runs `firstfail ARGUMENTS .` in the folder, with `lines` on standard input.
    pub fn run(&self, arguments: &str, lines: &[&str]) -> Output {
        self.run_on_store(&format!("{arguments} ."), lines)
    }

    /// The same without naming a suite, so that the folder is taken for a project.
    pub fn run_on_store(&self, arguments: &str, lines: &[&str]) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_firstfail"));
        command.args(arguments.split_whitespace()).current_dir(&self.path);
        command.env_remove("FIRSTFAIL_STORE").env_remove("CARGO_TARGET_DIR");
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        // A command that fails early never reads its input.
        child.stdin.take().unwrap().write_all(lines.join("\n").as_bytes()).ok();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub fn json(&self, arguments: &str, lines: &[&str]) -> Value {
        self.run(&format!("{arguments} --format json"), lines).json()
    }

    /// The scores of an order whose ids hold no spaces.
    pub fn score(&self, order: &str) -> Value {
        self.json("score --order -", &order.split_whitespace().collect::<Vec<_>>())
    }

    /// The order under `options`, as ids separated by spaces.
    pub fn order(&self, options: &str) -> String {
        let output = self.run(&format!("order {options}"), &[]);
        assert_eq!(output.code, Some(0), "{}", output.stderr);
        output.stdout.lines().collect::<Vec<_>>().join(" ")
    }
}

#[track_caller]
pub fn assert_six_places(actual: &Value, expected: f64) {
    assert_eq!(format!("{:.6}", actual.as_f64().unwrap()), format!("{expected:.6}"));
}
