//! From the journals of test binaries to the lines and files that each test used.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use firstfail_core::make_set;
use rustc_hash::{FxHashMap, FxHashSet};

use super::journal::{Journal, Trace};
use super::overlay::{File, is_test_file};
use crate::go::inventory::Package;
use crate::shim::ProgramStarts;
use crate::{Event, Footprint, TestCommand};

const STARTS_PROGRAM: &[&str] =
    &["exec.Command", "exec.Cmd{", "StartProcess(", "ForkExec(", "testscript.", "icmd."];

pub struct Footprints<'a> {
    command: &'a TestCommand,
    files: &'a [File],
    by_name: FxHashMap<&'a str, &'a File>,
    by_path: FxHashMap<&'a str, &'a File>,
    /// What was opened, and its path from the root if it is a file of the project.
    reads: FxHashMap<PathBuf, Option<String>>,
    starts: ProgramStarts<'a>,
}

impl<'a> Footprints<'a> {
    pub fn new(command: &'a TestCommand, files: &'a [File]) -> Self {
        Self {
            command,
            files,
            by_name: files.iter().filter_map(|file| Some((file.name.as_deref()?, file))).collect(),
            by_path: files.iter().map(|file| (&*file.path, file)).collect(),
            reads: FxHashMap::default(),
            starts: ProgramStarts::new(&command.root, STARTS_PROGRAM),
        }
    }

    /// One for each of `tests`, which are named as in their package.
    pub fn of(&mut self, package: &Package, journal: &Journal, tests: &[&str]) -> Vec<Footprint> {
        let files = journal.files.iter().filter_map(|name| self.by_name.get(&**name).copied());
        let blocks: Vec<_> =
            files.flat_map(|file| file.blocks.iter().map(move |block| (file, block))).collect();
        // The variables and types of test files are in reach of the whole package.
        let mut start = Footprint::default();
        for path in package.test_files.iter().filter_map(|path| self.command.relative(path)) {
            let first = self.by_path.get(&*path).and_then(|file| file.source.top_level().next());
            start.lines.insert(path, first.iter().map(|&(line, _)| line).collect());
        }
        let footprint = |name: &&str| match journal.tests.get(*name) {
            Some(test) => self.add(start.clone(), &(&test.traces | &journal.shared), &blocks),
            None => Footprint { opaque: true, ..start.clone() },
        };
        tests.iter().map(footprint).collect()
    }

    fn add(
        &mut self,
        mut footprint: Footprint,
        traces: &FxHashSet<Trace>,
        blocks: &[(&File, &RangeInclusive<u32>)],
    ) -> Footprint {
        let (mut lines, mut children) = (FxHashMap::<&str, Vec<u32>>::default(), 0);
        for trace in traces {
            match trace {
                Trace::Mark(position) => {
                    if let Some(&(file, block)) = blocks.get(*position) {
                        lines.entry(&file.path).or_default().extend(lines_of(file, block));
                    }
                }
                Trace::Read(path) => {
                    let place = |it: &PathBuf| self.command.relative(it).filter(|_| it.is_file());
                    footprint
                        .reads
                        .extend(self.reads.entry(path.clone()).or_insert_with_key(place).clone());
                }
                Trace::Child(_) => children += 1,
            }
        }
        for (path, mut lines) in lines {
            make_set(&mut lines);
            footprint.lines.entry(path.to_owned()).or_default().extend(lines);
        }
        footprint.opaque = self.starts.count_in(&footprint) > children;
        footprint
    }

    /// The source files. Constants, types and variables count as run at load time.
    pub fn finish(self) -> Vec<Event> {
        // What any test read may also be embedded, or read in `TestMain`, which go does not log.
        // Go files are read by tests that lint them, and their lines are known better.
        let data = self.reads.into_values().flatten().filter(|path| !path.ends_with(".go"));
        let (mut reads, mut load_time) = (BTreeSet::from_iter(data), Footprint::default());
        let mut events = Vec::new();
        for file @ File { path, source, name, blocks } in self.files {
            let lines = blocks.iter().flat_map(|block| lines_of(file, block));
            events.push(Event::Outlined(source.outline(path, lines)));
            if name.is_none() {
                reads.insert(path.clone());
            } else if !is_test_file(path) {
                load_time.lines.insert(path.clone(), source.top_level().map(|it| it.0).collect());
            }
        }
        events.push(Event::Loaded(Footprint { reads: Vec::from_iter(reads), ..load_time }));
        events
    }
}

/// With the line on which its function starts, since a block begins only at a function's body.
fn lines_of(file: &File, block: &RangeInclusive<u32>) -> impl Iterator<Item = u32> {
    let function = file.source.function_at(*block.start());
    block.clone().chain(function.map(|function| *function.lines.start()))
}
