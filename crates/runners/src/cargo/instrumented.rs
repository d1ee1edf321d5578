//! The separate build that takes coverage.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::arguments::Arguments;
use super::metadata::{Metadata, Package};
use super::shim;
use crate::TestCommand;
use crate::words::Words;

/// Instrumented code writes its profile where this says, or else into the current folder.
pub const PROFILE_VARIABLE: &str = "LLVM_PROFILE_FILE";

/// A build in `target/firstfail`, which leaves the ordinary one as it is.
pub struct InstrumentedBuild {
    target: PathBuf,
    wrapper: PathBuf,
    /// Takes the profiles that nobody asked for, from build scripts and whole binaries.
    scratch: TempDir,
    /// Each package's folder, and whether its code runs inside the compiler or a build script.
    packages: Vec<(PathBuf, bool)>,
}

impl InstrumentedBuild {
    pub fn prepare(command: &TestCommand, arguments: &Arguments) -> Result<Self> {
        let metadata = Metadata::read(command, arguments)?;
        let chosen =
            arguments.own.values("--target-dir").pop().map(|path| command.folder.join(path));
        let parent = chosen.unwrap_or(metadata.target_directory);
        let target = parent.join("firstfail");
        let is_new = !parent.exists();
        fs::create_dir_all(&target).with_context(|| format!("cannot make {}", target.display()))?;
        // Cargo marks only a folder that it makes itself.
        for folder in [&target].into_iter().chain(is_new.then_some(&parent)) {
            fs::write(
                folder.join("CACHEDIR.TAG"),
                "Signature: 8a477f597d28d172789f06886806bc55\n",
            )?;
        }
        Ok(Self {
            wrapper: shim::rustc_wrapper(&target)?,
            target,
            scratch: tempfile::tempdir()?,
            packages: build_time_packages(&metadata.packages),
        })
    }

    pub fn redirect(&self, own: &Words) -> Words {
        own.without(&[], &["--target-dir"]).with(["--target-dir".as_ref(), self.target.as_os_str()])
    }

    pub fn variables(&self) -> [(&'static str, OsString); 2] {
        [
            ("RUSTC_WORKSPACE_WRAPPER", self.wrapper.clone().into()),
            (PROFILE_VARIABLE, self.scratch.path().join("%m.profraw").into()),
        ]
    }

    /// Whether a source file can shape other crates as they are built, unseen by their coverage.
    pub fn runs_at_build_time(&self, source: &Path) -> bool {
        let owners = self.packages.iter().filter(|(folder, _)| source.starts_with(folder));
        owners
            .max_by_key(|(folder, _)| folder.as_os_str().len())
            .is_some_and(|&(_, at_build_time)| at_build_time)
    }
}

/// Procedural macros, build dependencies, and all that those depend on.
fn build_time_packages(packages: &[Package]) -> Vec<(PathBuf, bool)> {
    let folder = |package: &Package| {
        package.manifest_path.parent().unwrap_or(&package.manifest_path).to_owned()
    };
    let mut found = BTreeSet::new();
    loop {
        let known = found.len();
        for package in packages {
            if package
                .targets
                .iter()
                .any(|target| target.kind.iter().any(|kind| kind == "proc-macro"))
            {
                found.insert(folder(package));
            }
            let kinds: &[_] = if found.contains(&folder(package)) {
                &[Some("build"), None]
            } else {
                &[Some("build")]
            };
            let needed = package
                .dependencies
                .iter()
                .filter(|dependency| kinds.contains(&dependency.kind.as_deref()));
            found.extend(needed.filter_map(|dependency| dependency.path.clone()));
        }
        if found.len() == known {
            return packages
                .iter()
                .map(|package| (folder(package), found.contains(&folder(package))))
                .collect();
        }
    }
}
