//! What git can tell of a change: for `--base`, and while the store knows nothing.

use std::collections::HashSet;
use std::io::{BufRead, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use firstfail_store::fingerprint::line_hashes;

/// How the working tree differs from a commit.
pub struct Comparison {
    /// The commit, in words for the user.
    pub against: String,
    /// Each changed path, with the hashes of its old lines unless it is new.
    pub files: Vec<(String, Option<Vec<u32>>)>,
}

/// The changes since `base` branched off, or since `base` itself where history is too shallow.
pub fn since(root: &Path, base: &str) -> Result<Comparison> {
    let commit = git(
        root,
        &["rev-parse", "--verify", "--end-of-options", &format!("{base}^{{commit}}")],
        b"",
    )?;
    let commit = String::from_utf8_lossy(&commit).trim().to_owned();
    let fork = git(root, &["merge-base", &commit, "HEAD"], b"");
    compare(
        root,
        &fork.map_or(commit, |fork| String::from_utf8_lossy(&fork).trim().to_owned()),
        base,
    )
}

/// The uncommitted changes, or else those of the last commit.
pub fn latest(root: &Path) -> Option<Comparison> {
    let uncommitted = compare(root, "HEAD", "HEAD").ok()?;
    if uncommitted.files.is_empty() {
        compare(root, "HEAD~1", "HEAD~1").ok()
    } else {
        Some(uncommitted)
    }
}

/// The files that git tracks; none without git.
pub fn tracked(root: &Path) -> HashSet<String> {
    let names = git(root, &["ls-files", "-z"], b"").unwrap_or_default();
    String::from_utf8_lossy(&names).split_terminator('\0').map(str::to_owned).collect()
}

fn compare(root: &Path, commit: &str, against: &str) -> Result<Comparison> {
    let mut names =
        git(root, &["diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--"], b"")?;
    names.extend(git(root, &["ls-files", "--others", "--exclude-standard", "-z"], b"")?);
    let names = String::from_utf8_lossy(&names);
    let paths: Vec<&str> =
        names.split_terminator('\0').filter(|path| !path.contains('\n')).collect();
    let requests: String = paths.iter().map(|path| format!("{commit}:./{path}\n")).collect();
    let answers = git(root, &["cat-file", "--batch=%(objectsize)"], requests.as_bytes())?;

    let mut rest = answers.as_slice();
    let mut files = Vec::new();
    for path in paths {
        let mut header = String::new();
        rest.read_line(&mut header)?;
        // For what the commit lacks, the header is the request and the word `missing`.
        let old = header
            .trim_end()
            .parse::<usize>()
            .ok()
            .and_then(|size| rest.split_off(..size + 1)?.get(..size));
        files.push((path.to_owned(), old.map(line_hashes)));
    }
    Ok(Comparison { against: against.to_owned(), files })
}

/// What git prints; an error if it fails.
pub fn git(root: &Path, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    call(Command::new("git"), root, arguments, input)
}

/// The same in a folder that is not the user's, whose repository it then cannot reach.
pub fn git_elsewhere(folder: &Path, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    let mut command = Command::new("git");
    leave_repository(&mut command);
    call(command, folder, arguments, input)
}

/// Unsets the variables that name a repository, which git sets for its hooks.
pub fn leave_repository(command: &mut Command) {
    let names = "ALTERNATE_OBJECT_DIRECTORIES COMMON_DIR DIR GRAFT_FILE IMPLICIT_WORK_TREE INDEX_FILE OBJECT_DIRECTORY PREFIX SHALLOW_FILE WORK_TREE";
    for name in names.split(' ') {
        command.env_remove(format!("GIT_{name}"));
    }
}

fn call(mut command: Command, root: &Path, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    command.arg("--no-optional-locks").args(arguments).current_dir(root);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .context("cannot start git")?;
    let mut stdin = child.stdin.take().expect("it is piped");
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output()
    })?;
    if !output.status.success() {
        bail!(
            "git says \"{}\"",
            String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default()
        );
    }
    Ok(output.stdout)
}
