//! The ways in which people call Jest and Vitest: directly, behind a launcher, or from a script.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::slice::Iter;

use serde::Deserialize;

use super::{JavaScript, Kind, read_json};
use crate::command::program_name;
use crate::words::Words;
use crate::{Recognition, TestCommand};

const MANAGERS: [&str; 3] = ["npm", "pnpm", "yarn"];
/// Programs that pass their environment on to the rest of their command line.
const LAUNCHERS: [&str; 14] = [
    "c8",
    "corepack",
    "cross-env",
    "dotenv",
    "env",
    "env-cmd",
    "nice",
    "node",
    "npx",
    "nyc",
    "pnpx",
    "time",
    "timeout",
    "xvfb-run",
];
const FOLDER_OPTIONS: [&str; 4] = ["--prefix", "--dir", "--cwd", "-C"];
/// With one of these, a package manager runs the scripts of other packages.
const WORKSPACE_WORDS: [&str; 9] =
    ["--filter", "--recursive", "--workspace", "--workspaces", "--ws", "-F", "-r", "-w", "-ws"];
const NO_TESTS: [&str; 14] = [
    "-h",
    "--help",
    "-v",
    "--version",
    "--clearCache",
    "--collect-tests",
    "--collectTests",
    "--init",
    "--list-tags",
    "--listTags",
    "--listTests",
    "--merge-reports",
    "--mergeReports",
    "--showConfig",
];
const OTHER_VITEST_COMMANDS: [&str; 5] = ["bench", "complete", "doctor", "init", "list"];
/// Scripts that go deeper call each other in a circle.
const DEEPEST_SCRIPT: usize = 8;

/// A call of a runner that a command leads to.
struct Found {
    kind: Kind,
    arguments: Words,
    /// Its script goes on after a failure, or runs something alongside.
    is_entangled: bool,
}

#[derive(Deserialize)]
struct Package {
    #[serde(default)]
    scripts: BTreeMap<String, String>,
}

pub fn recognize(command: &TestCommand) -> Option<Recognition> {
    let words = [&command.program].into_iter().chain(&command.arguments);
    let words: Vec<String> = words.map(|word| word.to_string_lossy().into_owned()).collect();
    let unsupported = |reason: &str| Some(Recognition::Unsupported(reason.to_owned()));
    let found = in_command(&words, &command.folder, 0);
    let [Found { kind, arguments, is_entangled }] = &found[..] else {
        found.first()?;
        return unsupported(
            "the script starts a runner more than once, so put firstfail before each",
        );
    };
    let is_vitest_command = |names: &[&str]| {
        *kind == Kind::Vitest && Words(arguments.0.iter().take(1).cloned().collect()).has(names)
    };
    if arguments.has(&NO_TESTS) || is_vitest_command(&OTHER_VITEST_COMMANDS) {
        return Some(Recognition::NoTests);
    }
    // The plugin finds out about watch mode that is asked for in other ways.
    let last = |flag| arguments.values(flag).pop();
    let is_on = |flag| arguments.has(&[flag]) && last(flag).is_none_or(|value| value != "false");
    if is_on("--watch") || is_on("--watchAll") || is_vitest_command(&["watch", "dev"]) {
        return unsupported("watch mode is left alone");
    }
    if *is_entangled {
        return unsupported("the script joins its steps with something other than `&&`");
    }
    Some(Recognition::Runner(Box::new(JavaScript {
        kind: *kind,
        command: command.clone(),
        call: Default::default(),
        state: Default::default(),
    })))
}

/// A program's name, from its path or from a package with a version.
fn name(word: &str) -> &str {
    let name = program_name(word.as_ref());
    let name = name.split_once('@').map_or(name, |(name, _)| name);
    name.trim_end_matches(".js").trim_end_matches(".mjs")
}

fn in_command(words: &[String], folder: &Path, depth: usize) -> Vec<Found> {
    let mut words = words
        .iter()
        .enumerate()
        .skip_while(|(_, word)| word.contains('='))
        .map(|(position, word)| (name(word), &words[position + 1..]));
    match words.next() {
        Some((program, rest)) if LAUNCHERS.contains(&program) => launched(rest, folder, depth),
        Some((program, rest)) if MANAGERS.contains(&program) => {
            in_manager(program, rest, folder, depth).unwrap_or_default()
        }
        Some((program @ ("jest" | "vitest"), rest)) => vec![Found {
            kind: if program == "jest" { Kind::Jest } else { Kind::Vitest },
            arguments: Words::default().with(rest),
            is_entangled: false,
        }],
        _ => Vec::new(),
    }
}

/// A launcher's own options are passed over, whatever they are.
fn launched(words: &[String], folder: &Path, depth: usize) -> Vec<Found> {
    let is_known = |word: &String| {
        !word.contains('=') && [&MANAGERS[..], &["jest", "vitest"]].concat().contains(&name(word))
    };
    let start = words.iter().position(is_known).unwrap_or(words.len());
    in_command(&words[start..], folder, depth)
}

fn in_manager(manager: &str, words: &[String], folder: &Path, depth: usize) -> Option<Vec<Found>> {
    let (mut folder, mut words) = (folder.to_owned(), words.iter());
    let mut verb = next_operand(&mut words, &mut folder)?;
    if ["exec", "x", "dlx", "node"].contains(&verb) {
        return Some(launched(words.as_slice(), &folder, depth));
    }
    if ["run", "run-script"].contains(&verb) {
        verb = next_operand(&mut words, &mut folder)?;
    } else if ["test", "t", "tst"].contains(&verb) {
        verb = "test";
    } else if manager == "npm" {
        return None;
    }
    // npm keeps the options before `--` for itself.
    while manager == "npm" && words.as_slice().first().is_some_and(|word| word != "--") {
        take_word(&mut words, &mut folder)?;
    }
    let arguments: Vec<String> = words.cloned().collect();
    let home = folder.ancestors().find(|folder| folder.join("package.json").is_file())?;
    let Package { scripts } = read_json(&home.join("package.json"))?;
    if !scripts.contains_key(verb) {
        // yarn and pnpm then run an installed program.
        let words = [vec![verb.to_owned()], arguments].concat();
        return (manager != "npm").then(|| in_command(&words, &folder, depth));
    }
    let steps = [("pre", &[][..]), ("", &arguments), ("post", &[])];
    let found = steps.into_iter().filter_map(|(prefix, arguments)| {
        let script = scripts.get(&format!("{prefix}{verb}")).filter(|_| depth < DEEPEST_SCRIPT)?;
        Some(in_script(script, arguments, home, depth + 1))
    });
    Some(found.flatten().collect())
}

/// The next word that is no option of the package manager's.
fn next_operand<'a>(words: &mut Iter<'a, String>, folder: &mut PathBuf) -> Option<&'a str> {
    std::iter::from_fn(|| take_word(words, folder)).find(|word| !word.starts_with('-'))
}

/// One of the package manager's own words. An option can move `folder`, or lead out of sight.
fn take_word<'a>(words: &mut Iter<'a, String>, folder: &mut PathBuf) -> Option<&'a str> {
    let word = words.next()?;
    let (option, value) = word.split_once('=').map_or((&**word, None), |(a, b)| (a, Some(b)));
    if FOLDER_OPTIONS.contains(&option) {
        folder.push(value.or_else(|| words.next().map(String::as_str))?);
    }
    (!WORKSPACE_WORDS.contains(&option)).then_some(word)
}

/// `arguments` go to the script's last step.
fn in_script(script: &str, arguments: &[String], folder: &Path, depth: usize) -> Vec<Found> {
    let spaced = script.replace("&&", " && ").replace(['|', ';'], " ; ");
    let mut words = shlex::split(&spaced).unwrap_or_default();
    let is_other_joint = |word: &String| word == ";" || word == "&";
    let is_entangled = words.iter().any(is_other_joint);
    words.extend_from_slice(arguments);
    let (mut folder, mut found) = (folder.to_owned(), Vec::new());
    for step in words.split_inclusive(|word| word == "&&" || is_other_joint(word)) {
        match step {
            [program, target, ..] if program == "cd" => folder.push(target),
            _ => found.extend(in_command(step, &folder, depth)),
        }
    }
    found.iter_mut().for_each(|found| found.is_entangled |= is_entangled);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    const PACKAGE: &str = r#"{"scripts": {
        "test": "npm run lint&&cross-env NODE_ENV=test npm run unit --",
        "lint": "eslint jest",
        "unit": "NODE_OPTIONS='--experimental-vm-modules' jest --ci 'a|b' 2>&1",
        "inner": "cd inner && npm t",
        "both": "jest && vitest run",
        "preagain": "jest a",
        "again": "jest b",
        "piped": "jest --ci|tee log",
        "cleaned": "jest;rm -r tmp",
        "excused": "jest --ci||true",
        "circle": "npm run circle",
        "install": "jest",
        "other": "mocha"
    }}"#;

    #[test]
    fn a_runner_is_found_behind_launchers_and_through_scripts() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        std::fs::create_dir_all(root.join("inner")).unwrap();
        std::fs::write(root.join("package.json"), PACKAGE).unwrap();
        std::fs::write(root.join("inner/package.json"), r#"{"scripts": {"test": "vitest"}}"#)
            .unwrap();
        let kind = |line: &str| {
            let words: Vec<_> = line.split(' ').map(Into::into).collect();
            match recognize(&TestCommand::new(&words, root, root).unwrap()) {
                Some(Recognition::Runner(runner)) => runner.name(),
                Some(Recognition::NoTests) => "no tests",
                Some(_) => "unsupported",
                None => "other",
            }
        };
        for (expected, lines) in [
            ("Jest", "jest -i, npx --no jest@30, node --expose-gc node_modules/jest/bin/jest.js"),
            ("Jest", "npm test, npm -s run unit, yarn unit, pnpm jest, jest --watchAll=false"),
            ("Jest", "jest --watch false, npm test --watch, jest list"),
            ("Vitest", "node_modules/.bin/vitest run, pnpm exec vitest, yarn vitest run list"),
            ("Vitest", "npm run inner, npm --prefix inner test, npm test --prefix=inner"),
            ("no tests", "npm test -- --listTests, yarn test --help, npx vitest list"),
            ("unsupported", "jest --watch, npm test -- --watchAll, vitest dev, npm run both"),
            ("unsupported", "npm run again, npm run piped, npm run cleaned, npm run excused"),
            ("other", "npm run lint, npm run other, npm run circle, npm install, npm i jest"),
            ("other", "yarn add jest, npm test --workspaces, pnpm -r test, docker run image jest"),
        ] {
            lines.split(", ").for_each(|line| assert_eq!(kind(line), expected, "{line}"));
        }
    }
}
