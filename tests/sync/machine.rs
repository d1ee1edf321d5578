//! A small project with a custom runner, and the binary run in it with a bare environment.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use firstfail_store::Store;
use serde_json::Value;
use tempfile::TempDir;

pub const TESTS: [&str; 4] = ["tax", "label", "price", "stock"];
const SETTINGS: &str = r#"[runner]
list = ["cat", "tests.txt"]
run = ["sh", "test.sh", "{test}", "{scratch}"]
coverage = "{scratch}/lcov.info"
"#;
/// A test passes if its function calls itself sound.
const SCRIPT: &str = r#"cp "coverage/$1.info" "$2/lcov.info"
grep -q "sound $1" shop.c
"#;

pub struct Machine {
    /// Holds the project, and has room beside it.
    pub scratch: TempDir,
    pub root: PathBuf,
    pub variables: Vec<(&'static str, String)>,
}

impl Machine {
    pub fn empty() -> Self {
        let scratch = TempDir::new().unwrap();
        Self { root: scratch.path().join("project"), scratch, variables: Vec::new() }
    }

    /// Test number `n` runs lines `4n + 2` and `4n + 3` of `shop.c`.
    pub fn new() -> Self {
        let machine = Self::empty();
        machine.write("firstfail.toml", SETTINGS);
        machine.write("test.sh", SCRIPT);
        machine.write("tests.txt", &TESTS.join("\n"));
        let function = |name| {
            format!("int {name}(int x) {{\n    x += 1; // sound {name}\n    return x;\n}}\n")
        };
        machine.write("shop.c", &TESTS.map(function).concat());
        for test in TESTS {
            let records = (0..).zip(TESTS).map(|(number, name)| {
                let (first, hits) = (4 * number + 1, u8::from(name == test));
                let lines = (first..first + 3).map(|line| format!("DA:{line},{hits}\n"));
                format!("FN:{first},{},{name}\n{}", first + 3, lines.collect::<String>())
            });
            let report = format!("SF:shop.c\n{}end_of_record\n", records.collect::<String>());
            machine.write(&format!("coverage/{test}.info"), &report);
        }
        machine
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.root.join(name)).unwrap();
        assert!(text.contains(old));
        self.write(name, &text.replace(old, new));
    }

    /// Writes a report of `cases` tests that no other report has, and gives the words to import it.
    pub fn report(&self, name: &str, cases: usize) -> String {
        let case =
            |case| format!(r#"<testcase classname="{name}" name="t{case}" time="0.{case}"/>"#);
        let report = format!("<testsuite>{}</testsuite>", (0..cases).map(case).collect::<String>());
        self.write(&format!("../{name}.xml"), &report);
        format!("import ../{name}.xml")
    }

    /// With no variable of the CI system or the cloud that these tests themselves run in.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", self.scratch.path()).env("TMPDIR", self.scratch.path());
        command.envs(self.variables.clone()).current_dir(&self.root);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_firstfail"));
        command.args(words.split(' '));
        command
    }

    pub fn call(&self, words: &str) -> Ran {
        self.command(words).output().unwrap().into()
    }

    /// What a command that succeeds without a warning prints.
    #[track_caller]
    pub fn text(&self, words: &str) -> String {
        let ran = self.call(words).exits(0);
        assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
        ran.stdout
    }

    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{words} --format json"))).unwrap()
    }

    pub fn git(&self, words: &str) {
        let mut git = self.program("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(words.split(' '));
        Ran::from(git.output().unwrap()).exits(0);
    }

    /// The ids of the stored runs.
    pub fn runs(&self) -> Vec<String> {
        let memory =
            Store::open(&self.root.join(".firstfail")).unwrap().recall_with_runs().unwrap();
        memory.runs.unwrap().into_iter().map(|run| run.id).collect()
    }
}

/// Starts all of `commands` before it waits for any, and expects each to succeed without a warning.
pub fn all_at_once(commands: impl IntoIterator<Item = Command>) {
    let children: Vec<_> = commands.into_iter().map(|mut it| it.spawn().unwrap()).collect();
    let outputs: Vec<_> = children.into_iter().map(|it| it.wait_with_output().unwrap()).collect();
    for ran in outputs.into_iter().map(|output| Ran::from(output).exits(0)) {
        assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    }
}

/// The files of a folder and their contents, in order of name.
pub fn files(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let file =
        |it: fs::DirEntry| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap());
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(Result::unwrap).map(file).collect();
    files.sort();
    files
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:?}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "{text}: {self:?}");
        self
    }
}
