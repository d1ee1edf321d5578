//! The workspace, as cargo describes it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::arguments::Arguments;
use crate::TestCommand;

#[derive(Deserialize)]
pub struct Metadata {
    pub workspace_root: PathBuf,
    pub target_directory: PathBuf,
    pub packages: Vec<Package>,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub manifest_path: PathBuf,
    pub targets: Vec<Target>,
    pub dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    pub kind: Vec<String>,
    src_path: PathBuf,
}

#[derive(Deserialize)]
pub struct Dependency {
    pub kind: Option<String>,
    pub path: Option<PathBuf>,
}

impl Metadata {
    pub fn read(command: &TestCommand, arguments: &Arguments) -> Result<Self> {
        let manifest = arguments
            .own
            .values("--manifest-path")
            .into_iter()
            .map(|path| format!("--manifest-path={path}"));
        let words = arguments
            .global
            .clone()
            .with(["metadata", "--no-deps", "--format-version=1"])
            .with(manifest);
        let output = command.build_with(words.0).output()?;
        ensure!(output.status.success(), "`cargo metadata` failed");
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

impl Target {
    /// The manifest's table for it.
    pub fn section(&self) -> &str {
        let named = self
            .kind
            .iter()
            .find(|kind| ["bin", "test", "bench", "example"].contains(&kind.as_str()));
        named.map_or("lib", String::as_str)
    }

    /// The file of an integration test, from the project's root.
    pub fn test_file(&self, command: &TestCommand) -> Option<String> {
        command.relative(&self.src_path).filter(|_| self.section() == "test")
    }
}
