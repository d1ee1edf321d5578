//! A scratch project to run the binary in.

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Project(pub TempDir);

impl Project {
    pub fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("firstfail.toml", "");
        project
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Writes a pytest report. A name that ends in `!` fails.
    pub fn report(&self, path: &str, timestamp: &str, class: &str, names: &[&str]) {
        let case = |name: &&str| {
            let failure = if name.ends_with('!') { "<failure/>" } else { "" };
            let name = name.trim_end_matches('!');
            format!(
                r#"<testcase classname="{class}" name="{name}" time="0.04">{failure}</testcase>"#
            )
        };
        let cases: String = names.iter().map(case).collect();
        self.write(
            path,
            &format!(r#"<testsuite name="pytest" timestamp="{timestamp}">{cases}</testsuite>"#),
        );
    }

    fn call(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_firstfail"));
        command.args(arguments.split(' ')).env_remove("FIRSTFAIL_STORE");
        command.current_dir(self.0.path()).output().unwrap()
    }

    /// What a command that succeeds prints.
    pub fn text(&self, arguments: &str) -> String {
        let output = self.call(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --format json"))).unwrap()
    }

    /// What a command that exits with `code` says on standard error.
    pub fn complaint(&self, arguments: &str, code: i32) -> String {
        let output = self.call(arguments);
        assert_eq!(output.status.code(), Some(code));
        String::from_utf8(output.stderr).unwrap()
    }
}
