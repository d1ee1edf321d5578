//! Pinned pytest environments, made under `target/` on first use.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const PLUGINS: &str = include_str!("requirements.txt");

/// The folder of programs of an environment with this pytest, on the first of these Pythons that
/// is installed and can make one.
pub fn environment(pythons: &[&str], pytest: &str, with_plugins: bool) -> Option<PathBuf> {
    let requirements = format!("pytest=={pytest}\n{}", if with_plugins { PLUGINS } else { "" });
    let name = format!("pytest-{pytest}{}", if with_plugins { "-plugins" } else { "" });
    install(pythons, &name, &requirements)
}

/// The same for any `requirements`.
pub fn install(pythons: &[&str], name: &str, requirements: &str) -> Option<PathBuf> {
    let parent = Path::new(env!("CARGO_TARGET_TMPDIR"));
    for version in pythons {
        let name = format!("python-{version}-{name}");
        let (folder, lock) =
            (parent.join(&name), fs::File::create(parent.join(name + ".lock")).unwrap());
        lock.lock().unwrap();
        let (programs, installed) = (folder.join("bin"), folder.join("installed.txt"));
        if fs::read_to_string(&installed).is_ok_and(|text| text == requirements)
            && programs.join("python").exists()
        {
            return Some(programs);
        }
        let made = Command::new(format!("python{version}"))
            .args(["-m", "venv", "--clear"])
            .arg(&folder)
            .output();
        if !made.is_ok_and(|output| output.status.success()) {
            continue;
        }
        let wanted = folder.join("wanted.txt");
        fs::write(&wanted, requirements).unwrap();
        let pip = Command::new(programs.join("python"))
            .args(["-m", "pip", "install", "--no-compile", "-r"])
            .arg(&wanted)
            .output()
            .unwrap();
        assert!(pip.status.success(), "{}", String::from_utf8_lossy(&pip.stderr));
        fs::rename(wanted, installed).unwrap();
        return Some(programs);
    }
    super::skip(&format!("python{} on PATH, with its venv module", pythons.join(" or python")));
    None
}
