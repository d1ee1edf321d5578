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
    let spellings = |name| [name, str::split_once(name, '/').map_or(name, |(_, rest)| rest)];
    let path = if old == NO_FILE {
        // Of a new file, at most the folder is there.
        let is_in_folder =
            |path: &&str| path.rsplit_once('/').is_some_and(|it| exists(it.0.as_ref()));
        spellings(new).into_iter().find(is_in_folder).or(new.strip_prefix("b/")).unwrap_or(new)
    } else {
        let mut paths = [new, old].into_iter().filter(|&name| name != NO_FILE).flat_map(spellings);
        paths.find(|path| Path::new(path).is_relative() && exists(Path::new(path)))?
    };
    Path::new(path).is_relative().then_some(())?;
    let side = |name: &str, prefix: &str| match name {
        NO_FILE => NO_FILE.to_owned(),
        _ => format!("{prefix}/{}\t", path.trim_start_matches("./")),
    };
    Some(format!("--- {}\n+++ {}\n", side(old, "a"), side(new, "b")))
}

fn name<'a>(line: &'a [u8], mark: &str) -> Option<&'a str> {
    Some(str::from_utf8(line).ok()?.strip_prefix(mark)?.split('\t').next()?.trim_end())
}

#[test]
fn a_new_file_keeps_its_new_folder() {
    for (written, path) in
        [("new/x.py", "new/x.py"), ("b/x.py", "x.py"), ("copy/src/x.py", "src/x.py")]
    {
        let patch = format!("--- /dev/null\n+++ {written}\n@@ -0,0 +1 @@\n+x\n");
        let usual = with_usual_headers(patch.as_bytes(), |path| path == Path::new("src"));
        assert_eq!(usual, patch.replace(written, &format!("b/{path}\t")).as_bytes());
    }
}
