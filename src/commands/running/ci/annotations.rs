//! Workflow commands that mark the failed tests in their files.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path};

use firstfail_driver::Summary;

use crate::output::visible;

/// GitHub shows no more of one kind for a step.
const MOST: usize = 10;

/// Files are named from `repository`, which holds the project's `root`.
pub fn of(summary: &Summary, root: &Path, repository: &Path) -> String {
    let is_red = |test: &&String| summary.failed.contains(test);
    let failed = summary.failed.iter().take(MOST).map(|test| {
        let title = if summary.flaky.contains(test) { "Flaky test failed" } else { "Test failed" };
        ("error", title, test)
    });
    let flaky = summary.flaky.iter().filter(|test| !is_red(test)).map(|test| ("Flaky test", test));
    let dependent = summary.order_dependent.iter().map(|test| ("Order-dependent test", test));
    let warned = flaky.chain(dependent).take(MOST).map(|(title, test)| ("warning", title, test));
    let command = |(level, title, test): (&str, &str, &String)| {
        let file = summary.files.get(test).map(|file| root.join(file));
        let place = file.and_then(|file| place(test, &file, repository)).unwrap_or_default();
        format!("\n::{level} {place}title={title}::{}", data(test))
    };
    let commands: String = failed.chain(warned).map(command).collect();
    if commands.is_empty() { commands } else { commands + "\n" }
}

fn place(test: &str, file: &Path, repository: &Path) -> Option<String> {
    let name = file.strip_prefix(repository).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/");
    let line = fs::read_to_string(file).ok().and_then(|source| definition(test, &source));
    let line = line.map(|line| format!("line={line},")).unwrap_or_default();
    Some(format!("file={},{line}", data(&name).replace(':', "%3A").replace(',', "%2C")))
}

/// Runners do not tell lines, so this looks for the declarations of the test's class and name in turn.
fn definition(test: &str, source: &str) -> Option<usize> {
    let path = test.split('[').next()?.split([':', ' ', '#']).skip(1);
    let lines: Vec<&str> = source.lines().collect();
    let mut found = None;
    for name in path.filter(|name| !name.is_empty()) {
        let declares = |&at: &usize| {
            let words = lines[at].split(|c: char| !c.is_alphanumeric() && c != '_');
            let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
            let keywords = ["class", "def", "fn", "func", "mod", "void"];
            words.windows(2).any(|pair| keywords.contains(&pair[0]) && pair[1] == name)
        };
        found = (found.unwrap_or(0)..lines.len()).find(declares).or(found);
    }
    found.map(|at| at + 1)
}

/// With its line breaks spelt out, a text cannot end the command and start another.
fn data(text: &str) -> String {
    visible(text).replace('%', "%25")
}
