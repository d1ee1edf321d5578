//! Pinned npm packages, installed under `target/` on first use.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::kits::skip;

/// A `node_modules` folder with these packages, of which the first gives it its name.
pub fn install(packages: &str) -> Option<PathBuf> {
    let name = format!("npm-{}", packages.split(' ').next()?);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&folder).unwrap();
    let lock = fs::File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();
    let installed = folder.join("installed.txt");
    if !fs::read_to_string(&installed).is_ok_and(|text| text == packages) {
        fs::write(folder.join("package.json"), "{}").unwrap();
        let quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"];
        let mut npm = Command::new("npm");
        npm.arg("install").args(quietly).args(packages.split(' ')).current_dir(&folder);
        let Ok(output) = npm.output() else {
            skip("npm on PATH");
            return None;
        };
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        fs::write(installed, packages).unwrap();
    }
    Some(folder.join("node_modules"))
}
