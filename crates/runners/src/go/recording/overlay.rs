//! The project with probes in it, as an `-overlay` that go builds in place of its files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::prelude::*;
use serde::Deserialize;
use tempfile::TempDir;

use super::file::{File, is_test_file};
use super::instrument::{Instrumenter, Probed};
use crate::go::inventory::{self, Inventory};
use crate::go::source::Source;

const FIELDS: &str = "-json=ImportPath,ForTest,Standard,Name,Dir,Module,GoFiles,CgoFiles";
/// `os` has to be initialized before the first marks are asked for.
const IMPORTS: &str = "import (_ \"os\"; _ffUnsafe \"unsafe\")\nvar _ _ffUnsafe.Pointer\n";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Listed {
    import_path: String,
    for_test: String,
    standard: bool,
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

/// A file as go lists it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Built {
    place: PathBuf,
    package: String,
    /// It is among the tests in a package of their own.
    is_external: bool,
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
        for file in built.iter().filter(|file| is_test_file(&file.place)) {
            texts.add_probes(file, system)?;
        }
        let read = |built: Built| {
            let path = command.relative(&built.place)?;
            let text = fs::read_to_string(&built.place).ok();
            let probed =
                text.as_ref().map_or(Ok(None), |it| instrumenter.instrument(&built.place, it));
            let (package, source) = (built.package.clone(), Source::new(text.unwrap_or_default()));
            Some((built, probed, File { path, package, source, name: None, blocks: Vec::new() }))
        };
        let found: Vec<_> = built.into_par_iter().filter_map(read).collect();
        for (built, probed, mut file) in found {
            if let Some(Probed { name, text, blocks }) = probed? {
                if !blocks.is_empty() {
                    texts.declare_marks(&built, &name, blocks.len());
                    texts.0.insert(built.place, text);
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
    fn add_probes(
        &mut self,
        Built { place, package, is_external }: &Built,
        system: &str,
    ) -> Result<()> {
        let share = match system {
            "js" | "plan9" | "wasip1" => bail!("{system} cannot map a file into memory"),
            "windows" => include_str!("probes/share_windows.go"),
            _ => include_str!("probes/share.go"),
        };
        let clause = format!("package {package}{}", if *is_external { "" } else { "_test" });
        for (name, text) in [("probes", include_str!("probes/probes.go")), ("share", share)] {
            let path = place.with_file_name(format!("firstfail.{name}_test.go"));
            self.0.entry(path).or_insert_with(|| text.replace("package probes", &clause));
        }
        Ok(())
    }

    /// In a file whose name sorts first, so they are there before any variable of the package is made.
    fn declare_marks(
        &mut self,
        Built { place, package, is_external }: &Built,
        name: &str,
        count: usize,
    ) {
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
                true if *is_external => String::new(),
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
            // vet tells a test file by the name of the copy.
            let name = place.file_name().unwrap_or_default().display();
            let copy = path.with_file_name(format!("{number}.{name}"));
            fs::write(&copy, text)?;
            replacements.insert(place, copy);
        }
        Ok(fs::write(path, serde_json::to_vec(&BTreeMap::from([("Replace", replacements)]))?)?)
    }
}

/// The files that are built from neither the standard library nor a fetched module.
fn own_files(listed: &[Listed]) -> BTreeSet<Built> {
    let is_local = |module: &Module| module.replace.as_deref().unwrap_or(module).version.is_empty();
    let own = listed.iter().filter(|it| !it.standard && it.module.as_ref().is_none_or(is_local));
    own.flat_map(|package| {
        let is_external = package.import_path.starts_with(&format!("{}_test [", package.for_test));
        let names = package.go_files.iter().chain(&package.cgo_files);
        // The `main` that go writes for the tests has no such name.
        let places = names.filter(|name| name.ends_with(".go")).map(|name| package.dir.join(name));
        places.map(move |place| Built { place, package: package.name.clone(), is_external })
    })
    .collect()
}
