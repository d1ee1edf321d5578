//! From the journals of test binaries to the lines and files that each test used.

use std::collections::BTreeSet;
use std::path::PathBuf;

use firstfail_core::make_set;
use rustc_hash::{FxHashMap, FxHashSet};

use super::borrowing::{Borrowing, Marks};
use super::file::{Block, File, is_test_file};
use super::journal::{Journal, Trace};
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
        let blocks: Vec<Block> = files.flat_map(File::blocks).collect();
        let mut followed: Vec<_> = journal.tests.iter().collect();
        followed.sort_by_key(|(_, test)| test.span);
        let marks = |traces: &FxHashSet<Trace>| -> Marks {
            traces.iter().filter_map(Trace::mark).filter(|&mark| mark < blocks.len()).collect()
        };
        let shared = marks(&journal.shared);
        let own: Vec<Marks> = followed.iter().map(|(_, test)| marks(&test.traces)).collect();
        let borrowing = Borrowing::new(&blocks, &shared, &own);
        let start = self.test_files(package);
        let mut found = FxHashMap::default();
        for (position, (name, test)) in followed.into_iter().enumerate() {
            let mut footprint = start.clone();
            let borrowed = borrowing.with_borrowed(position);
            add_lines(&mut footprint, borrowed.into_iter().map(|mark| blocks[mark]));
            self.add_effects(&mut footprint, test.traces.iter().chain(&journal.shared));
            found.insert(name.as_str(), footprint);
        }
        let unfollowed = || Footprint { opaque: true, ..start.clone() };
        tests.iter().map(|name| found.remove(name).unwrap_or_else(unfollowed)).collect()
    }

    /// A line of each, since their variables and types are in reach of the whole package.
    fn test_files(&self, package: &Package) -> Footprint {
        let paths = package.test_files.iter().filter_map(|path| self.command.relative(path));
        let first_line = |path: String| {
            let first = self.by_path.get(&*path).and_then(|file| file.source.top_level().next());
            (path, first.iter().map(|&(line, _)| line).collect())
        };
        Footprint { lines: paths.map(first_line).collect(), ..Footprint::default() }
    }

    /// Files that were read, and programs that were started.
    fn add_effects<'t>(
        &mut self,
        footprint: &mut Footprint,
        traces: impl Iterator<Item = &'t Trace>,
    ) {
        let mut children = 0;
        for trace in traces {
            children += usize::from(matches!(trace, Trace::Child(_)));
            if let Trace::Read(path) = trace {
                let place = |it: &PathBuf| self.command.relative(it).filter(|_| it.is_file());
                let path = self.reads.entry(path.clone()).or_insert_with_key(place);
                footprint.reads.extend(path.clone());
            }
        }
        let starts = self.starts.lines_in(footprint);
        footprint.opaque = starts.len() > children
            || !starts.iter().all(|&(path, line)| self.starts_itself(path, line));
    }

    /// Whether the function around a line names the test binary.
    fn starts_itself(&self, path: &str, line: u32) -> bool {
        let source = &self.by_path[path].source;
        let text = source.function_at(line).map_or("", |function| source.text_of(&function.lines));
        text.contains("os.Args[0]") || text.contains("os.Executable()")
    }

    /// The source files. Constants, types and variables count as run at load time.
    pub fn finish(self) -> Vec<Event> {
        // What any test read may also be embedded, or read in `TestMain`, which go does not log.
        // Source files are read by tests that lint them, and their lines are known better.
        let data =
            self.reads.into_values().flatten().filter(|path| !self.by_path.contains_key(&**path));
        let (mut reads, mut load_time) = (BTreeSet::from_iter(data), Footprint::default());
        let mut events = Vec::new();
        for file @ File { path, source, name, .. } in self.files {
            let lines = file.blocks().flat_map(Block::covers);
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

fn add_lines<'a>(footprint: &mut Footprint, blocks: impl Iterator<Item = Block<'a>>) {
    let mut lines = FxHashMap::<&str, Vec<u32>>::default();
    blocks.for_each(|block| lines.entry(&block.file.path).or_default().extend(block.covers()));
    for (path, mut lines) in lines {
        make_set(&mut lines);
        footprint.lines.entry(path.to_owned()).or_default().extend(lines);
    }
}
