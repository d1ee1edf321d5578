//! The ways in which people call pytest.

use super::Pytest;
use crate::command::program_name;
use crate::state::State;
use crate::{Recognition, TestCommand};

/// Programs that pass their environment on to a pytest on this machine.
const LAUNCHERS: [&str; 17] = [
    "conda",
    "coverage",
    "env",
    "hatch",
    "mamba",
    "micromamba",
    "nice",
    "pdm",
    "pipenv",
    "pixi",
    "poetry",
    "rye",
    "time",
    "timeout",
    "uv",
    "uvx",
    "xvfb-run",
];
const NO_TESTS: [&str; 10] = [
    "-h",
    "--help",
    "-V",
    "--version",
    "--co",
    "--collect-only",
    "--collectonly",
    "--markers",
    "--fixtures",
    "--cache-show",
];

pub fn recognize(command: &TestCommand) -> Option<Recognition> {
    let words: Vec<&str> = [&command.program]
        .into_iter()
        .chain(&command.arguments)
        .map(|word| program_name(word))
        .collect();
    let is_python = |word: &str| word.starts_with("python") || word.starts_with("pypy");
    let pytest = words
        .iter()
        .position(|word| ["pytest", "py.test", "pytest-3", "-mpytest"].contains(word))?;
    if pytest > 0 && !is_python(words[0]) && !LAUNCHERS.contains(&words[0]) {
        return None;
    }
    if words[pytest..].iter().any(|word| NO_TESTS.contains(word)) {
        return Some(Recognition::NoTests);
    }
    let mut python_options = words[..pytest].iter().skip_while(|word| !is_python(word));
    if let Some(option) = python_options.find(|word| ["-I", "-E", "-Im", "-Em"].contains(word)) {
        return Some(Recognition::Unsupported(format!(
            "`python {option}` ignores PYTHONPATH, through which firstfail's plugin is loaded"
        )));
    }
    Some(Recognition::Runner(Box::new(Pytest {
        command: command.clone(),
        state: State::default(),
    })))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::Words;

    fn kind(line: &str) -> &'static str {
        match recognize(&TestCommand::of(&Words::of(line))) {
            Some(Recognition::Runner(_)) => "runner",
            Some(Recognition::NoTests) => "no tests",
            Some(_) => "unsupported",
            None => "other",
        }
    }

    #[test]
    fn pytest_is_found_behind_launchers_but_not_inside_containers() {
        for line in [
            "pytest -q",
            ".venv/bin/pytest",
            "python3.12 -X dev -m pytest",
            "uv run --no-sync pytest",
            "env A=1 pytest",
        ] {
            assert_eq!(kind(line), "runner", "{line}");
        }
        assert_eq!(kind("pytest tests --collect-only"), "no tests");
        assert_eq!(kind("python -I -m pytest"), "unsupported");
        assert_eq!(kind("docker run image pytest"), "other");
        assert_eq!(kind("python -m unittest"), "other");
    }
}
