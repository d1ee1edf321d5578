//! The project with probes in it, as an `-overlay` that go builds in place of its files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::prelude::*;
use serde::Deserialize;
use tempfile::TempDir;

use super::instrument::{Instrumenter, Probed};
use crate::go::inventory::{self, Inventory};
use crate::go::source::Source;

const FIELDS: &str = "-json=Name,Dir,Module,GoFiles,CgoFiles";
/// `os` has to be initialized before the first marks are asked for.
const IMPORTS: &str = "import (_ \"os\"; _ffUnsafe \"unsafe\")\nvar _ _ffUnsafe.Pointer\n";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Listed {
    name: String,
    dir: PathBuf,
    module: Option<Module>,
    go_files: Vec<String>,
    cgo_files: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Module {
    /// Empty for a module in a folder of the user's.
    version: String,
    replace: Option<Box<Module>>,
}

/// A Go file of the project.
pub struct File {
    /// From the project's root.
    pub path: String,
    /// The name in its `package` clause.
    pub package: String,
    pub source: Source,
    /// As in [`Probed`]; `None` if the file is built as it is.
    pub name: Option<String>,
    pub blocks: Vec<RangeInclusive<u32>>,
}

impl File {
    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        self.blocks.iter().map(|lines| Block { file: self, lines })
    }
}

/// What one probe stands for.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub file: &'a File,
    pub lines: &'a RangeInclusive<u32>,
}

impl<'a> Block<'a> {
    pub fn text(self) -> &'a str {
        self.file.source.text_of(self.lines)
    }

    /// The line that closes the braces around it, going by indentation; past all lines if none does.
    pub fn end_of_scope(self) -> u32 {
        let (first, last) = (*self.lines.start(), *self.lines.end());
        let indent =
            |line| self.file.source.text_of(&(line..=line)).find(|it: char| !it.is_whitespace());
        // Its first line may be the one that opens them.
        let own = (first + 1..=last).find_map(indent).or(indent(first));
        let is_inside = |&line: &u32| indent(line).is_none_or(|indent| Some(indent) >= own);
        let function = self.file.source.function_at(first);
        function
            .and_then(|it| (last..*it.lines.end()).find(|line| !is_inside(line)))
            .unwrap_or(u32::MAX)
    }

    /// With the line on which its function starts, since a block begins only at a function's body.
    pub fn covers(self) -> impl Iterator<Item = u32> {
        let function = self.file.source.function_at(*self.lines.start());
        self.lines.clone().chain(function.map(|function| *function.lines.start()))
    }
}

pub struct Overlay {
    folder: TempDir,
    pub files: Vec<File>,
}

/// The overlay's texts, by the paths that go knows them by.
#[derive(Default)]
struct Texts(BTreeMap<PathBuf, String>);

impl Overlay {
    pub fn new(inventory: &Inventory) -> Result<Self> {
        let Inventory { command, flags, system, .. } = inventory;
        let folder = tempfile::tempdir()?;
        let (listed, instrumenter) = rayon::join(
            || inventory::list::<Listed>(command, flags, &["-deps", "-test", FIELDS]),
            || Instrumenter::new(inventory, folder.path()),
        );
        let (listed, instrumenter) = (listed?, instrumenter?);
        let built = own_files(&listed);
        let (mut texts, mut files) = (Texts::default(), Vec::new());
        for (place, package) in built.iter().filter(|(place, _)| is_test_file(place)) {
            texts.add_probes(place, package, system)?;
        }
        let read = |(place, package): (PathBuf, &str)| {
            let (path, text) = (command.relative(&place)?, fs::read_to_string(&place).ok());
            let probed = text.as_ref().map_or(Ok(None), |it| instrumenter.instrument(&place, it));
            let source = Source::new(text.unwrap_or_default());
            let package = package.to_owned();
            Some((place, probed, File { path, package, source, name: None, blocks: Vec::new() }))
        };
        let found: Vec<_> = built.into_par_iter().filter_map(read).collect();
        for (place, probed, mut file) in found {
            if let Some(Probed { name, text, blocks }) = probed? {
                if !blocks.is_empty() {
                    texts.declare_marks(&place, &file.package, &name, blocks.len());
                    texts.0.insert(place, text);
                }
                (file.name, file.blocks) = (Some(name), blocks);
            }
            files.push(file);
        }
        let overlay = Self { folder, files };
        texts.write(&overlay.path())?;
        Ok(overlay)
    }

    /// For go's `-overlay`.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join("overlay.json")
    }
}

impl Texts {
    /// Puts `probes.go` among the external tests that go with a test file.
    fn add_probes(&mut self, place: &Path, package: &str, system: &str) -> Result<()> {
        let share = match system {
            "js" | "plan9" | "wasip1" => bail!("{system} cannot map a file into memory"),
            "windows" => include_str!("probes/share_windows.go"),
            _ => include_str!("probes/share.go"),
        };
        let clause = format!("package {}_test", package.strip_suffix("_test").unwrap_or(package));
        for (name, text) in [("probes", include_str!("probes/probes.go")), ("share", share)] {
            let path = place.with_file_name(format!("firstfail.{name}_test.go"));
            self.0.entry(path).or_insert_with(|| text.replace("package probes", &clause));
        }
        Ok(())
    }

    /// In a file whose name sorts first, so they are there before any variable of the package is made.
    fn declare_marks(&mut self, place: &Path, package: &str, name: &str, count: usize) {
        let is_test = is_test_file(place);
        // A package and its own tests are compiled together, and each declares what it calls.
        let (suffix, attach) = if is_test { ("_test", "_ffTestAttach") } else { ("", "_ffAttach") };
        let path = place.with_file_name(format!("0.firstfail.{package}.marks{suffix}.go"));
        let text = self.0.entry(path).or_insert_with(|| {
            let attach = format!(
                "//go:linkname {attach} firstfail.attach\nfunc {attach}(string, int) _ffUnsafe.Pointer\n"
            );
            let begin = "//go:linkname _ffBegin firstfail.begin\nfunc _ffBegin(string) func()\n";
            let links = match is_test {
                true if package.ends_with("_test") => String::new(),
                true => attach + begin,
                false => attach,
            };
            format!("package {package}\n{IMPORTS}{links}")
        });
        *text += &format!(
            "var {name} = (*struct{{ Count [{count}]byte }})({attach}(\"{name}\", {count}))\n"
        );
    }

    /// Writes the texts beside `path`, which lists them.
    fn write(self, path: &Path) -> Result<()> {
        let mut replacements = BTreeMap::new();
        for (number, (place, text)) in self.0.into_iter().enumerate() {
            let copy = path.with_file_name(format!("{number}.go"));
            fs::write(&copy, text)?;
            replacements.insert(place, copy);
        }
        Ok(fs::write(path, serde_json::to_vec(&BTreeMap::from([("Replace", replacements)]))?)?)
    }
}

/// The files that are built from no fetched module, each with its package's name.
fn own_files(listed: &[Listed]) -> BTreeSet<(PathBuf, &str)> {
    let is_local = |module: &Module| module.replace.as_deref().unwrap_or(module).version.is_empty();
    let own = listed.iter().filter(|package| package.module.as_ref().is_none_or(is_local));
    own.flat_map(|package| {
        let names = package.go_files.iter().chain(&package.cgo_files);
        // The `main` that go writes for the tests has no such name.
        let names = names.filter(|name| name.ends_with(".go"));
        names.map(|name| (package.dir.join(name), &*package.name))
    })
    .collect()
}

pub fn is_test_file(path: impl AsRef<Path>) -> bool {
    path.as_ref().to_string_lossy().ends_with("_test.go")
}
