//! Unified diffs, as `diff` and mutation tools write them.

use std::path::Path;

const NO_FILE: &str = "/dev/null";

/// Names each file in its header lines as git would, for `git apply`. `diff` and mutmut write no
/// `a/`, and cargo-mutants describes the mutant in place of the new name.
///
/// `exists` tells whether the project has a file or folder.
pub fn with_usual_headers(patch: &[u8], exists: impl Fn(&Path) -> bool) -> Vec<u8> {
    let lines: Vec<&[u8]> = patch.split_inclusive(|&byte| byte == b'\n').collect();
    if lines.iter().any(|line| line.starts_with(b"diff --git a/")) {
        return patch.to_vec();
    }
    let (mut usual, mut rest) = (Vec::new(), &lines[..]);
    while let [line, after @ ..] = rest {
        let header = header(rest, &exists);
        usual.extend(header.as_ref().map_or(*line, String::as_bytes));
        rest = &after[usize::from(header.is_some())..];
    }
    usual
}

/// What stands in for the first two of `lines`, if they are a header that names a project's file.
fn header(lines: &[&[u8]], exists: impl Fn(&Path) -> bool) -> Option<String> {
    let [old, new, [b'@', b'@', b' ', ..], ..] = lines else { return None };
    let (old, new) = (name(old, "--- ")?, name(new, "+++ ")?);
    // Of a new file, only the folder is there.
    let is_there = |path: &Path| match old {
        NO_FILE => path.parent().is_some_and(&exists),
        _ => exists(path),
    };
    let names = [new, old].into_iter().filter(|&name| name != NO_FILE);
    let path = names
        .flat_map(|name| [name, name.split_once('/').map_or(name, |(_, rest)| rest)])
        .find(|path| Path::new(path).is_relative() && is_there(Path::new(path)))?;
    let side = |name: &str, prefix: &str| match name {
        NO_FILE => NO_FILE.to_owned(),
        _ => format!("{prefix}/{}\t", path.trim_start_matches("./")),
    };
    Some(format!("--- {}\n+++ {}\n", side(old, "a"), side(new, "b")))
}

fn name<'a>(line: &'a [u8], mark: &str) -> Option<&'a str> {
    Some(str::from_utf8(line).ok()?.strip_prefix(mark)?.split('\t').next()?.trim_end())
}
