//! Turning mentions of the project's folder into mentions of its copy.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use memchr::memmem::Finder;

pub struct Relocation {
    pub original: PathBuf,
    pub copy: PathBuf,
    finder: Finder<'static>,
}

impl Relocation {
    pub fn new(original: &Path, copy: &Path) -> Result<Self> {
        for path in [original, copy] {
            path.to_str().with_context(|| format!("{} is not valid UTF-8", path.display()))?;
        }
        let finder = Finder::new(original.as_os_str().as_encoded_bytes()).into_owned();
        Ok(Self { original: original.to_owned(), copy: copy.to_owned(), finder })
    }

    /// `None` if `bytes` do not mention the original.
    pub fn bytes(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let (mut moved, mut done) = (Vec::new(), 0);
        for start in self.finder.find_iter(bytes) {
            let end = start + self.finder.needle().len();
            if starts_a_path(&bytes[..start]) && !bytes.get(end).is_some_and(is_in_name) {
                moved.extend(&bytes[done..start]);
                moved.extend(self.copy.as_os_str().as_encoded_bytes());
                done = end;
            }
        }
        (done > 0).then(|| [&moved, &bytes[done..]].concat())
    }

    /// A word of a command, or a variable's value.
    pub fn word(&self, word: &OsStr) -> OsString {
        let moved =
            self.bytes(word.as_encoded_bytes()).and_then(|word| String::from_utf8(word).ok());
        moved.map_or_else(|| word.to_owned(), OsString::from)
    }

    /// `None` for a path outside the original.
    pub fn path(&self, path: &Path) -> Option<PathBuf> {
        Some(
            self.copy
                .components()
                .chain(path.strip_prefix(&self.original).ok()?.components())
                .collect(),
        )
    }
}

/// `path` without `..` or links among its folders. Its last part may stay a link, as the program
/// of a virtual environment must.
pub fn place_of(path: &Path) -> PathBuf {
    let within = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    within().or_else(|| path.canonicalize().ok()).unwrap_or_else(|| path.to_owned())
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_.-+~".contains(byte)
}

/// Whether a slash after `before` is the start of an absolute path, perhaps joined to an option.
fn starts_a_path(before: &[u8]) -> bool {
    let word = before.rsplit(|byte| !is_in_name(byte) && *byte != b'/').next().unwrap_or_default();
    let is_option = word.starts_with(b"-") && word[1..].iter().all(u8::is_ascii_alphabetic);
    word.is_empty() || is_option || before.ends_with(b"file://")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_absolute_paths_are_moved() {
        let relocation = Relocation::new("/app".as_ref(), "/elsewhere/copy".as_ref()).unwrap();
        let moved = |text: &str| relocation.word(text.as_ref()).into_string().unwrap();
        assert_eq!(moved("#!/app/.venv/bin/python"), "#!/elsewhere/copy/.venv/bin/python");
        assert_eq!(
            moved("cc -I/app/src -o '/app'"),
            "cc -I/elsewhere/copy/src -o '/elsewhere/copy'"
        );
        assert_eq!(moved("/bin:/app:file:///app"), "/bin:/elsewhere/copy:file:///elsewhere/copy");
        for other in ["/app2", "/app.old/x", "./app", "/srv/app", "https://app/x", "-I/srv/app"] {
            assert_eq!(moved(other), other);
        }
    }
}
