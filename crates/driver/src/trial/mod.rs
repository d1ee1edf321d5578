//! A fault matrix from the user's own project: patches are tried one by one in a copy of it.

mod attempt;
mod baseline;
mod copy;
mod journal;
mod matrix;
mod pass;
mod patches;
mod plan;
mod reading;
mod relocation;
mod reverts;
mod session;
mod sweep;
mod watch;
mod worker;
mod workshop;

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use firstfail_core::Suite;
use firstfail_formats::suite_folder;
use firstfail_runners::{Recognition, Runner, SUPPORTED, TestCommand, cache_folder};
use firstfail_store::fingerprint::digest;
use firstfail_store::{KnownFiles, Tree};

pub use self::attempt::Outcome;
pub use self::baseline::Unfit;
use self::journal::{Journal, Step};
use self::pass::Passes;
use self::session::Session;
pub use self::worker::serve;
use self::workshop::{Contents, JOURNAL, Workshop};
use crate::{Project, profile};

/// Where faults come from.
#[derive(Debug, Clone)]
pub enum Faults {
    /// This many of the latest commits that changed source code.
    Reverts(usize),
    /// A folder of patches.
    Patches(PathBuf),
}

/// How to hold a trial.
#[derive(Debug, Clone)]
pub struct Options {
    /// Where faults come from.
    pub faults: Faults,
    /// The suite folder to write.
    pub out: PathBuf,
    /// Where to work and to leave the copy; else the user's cache, and the copy is removed.
    pub work: Option<PathBuf>,
    /// A shell command to run before the test command.
    pub build: Option<OsString>,
    /// The seconds after which a test hangs; else this follows from the slowest test.
    pub timeout: Option<f64>,
    /// Run only the tests that a patch can reach.
    pub only_affected: bool,
    /// Give up on a patch once it is known to be trivial.
    pub skips_trivial: bool,
    /// Time the tests anew.
    pub retimes: bool,
    /// Forget what an earlier trial found.
    pub restarts: bool,
    /// A command that calls [`serve`] with one more argument.
    pub worker: Vec<OsString>,
}

/// News while a trial is under way.
#[derive(Debug)]
pub enum Progress<'a> {
    /// The result may not be what the user expects.
    Warning(String),
    /// An earlier trial is continued.
    Resuming,
    /// An earlier trial was of other files or another command.
    Outdated,
    /// The project is being copied to this folder.
    Copying(&'a Path),
    /// Tests are running without a patch.
    Running {
        /// The last test goes first.
        is_reversed: bool,
        /// How many, if not all.
        tests: Option<usize>,
    },
    /// Coverage is being taken.
    Recording,
    /// Tests are running to show that they depend on the copy.
    Checking,
    /// A patch has its outcome.
    Tried {
        /// The patch.
        name: &'a str,
        /// What came of it.
        outcome: &'a Outcome,
        /// Its place, from 1.
        number: usize,
        /// How many patches there are.
        total: usize,
        /// An estimate for the rest.
        seconds_left: Option<f64>,
    },
}

/// What a trial found.
pub struct Findings {
    /// As it was written.
    pub suite: Suite,
    /// Each patch's name and outcome.
    pub patches: Vec<(String, Outcome)>,
    /// The tests that were set aside.
    pub unfit: Vec<(String, Unfit)>,
}

/// A patch that may be a fault.
struct Candidate {
    name: String,
    version: String,
    /// The files as it leaves them, or why it does not apply.
    contents: Result<Contents, String>,
}

impl Candidate {
    fn new(
        name: String,
        version: String,
        contents: Result<Contents, String>,
        workshop: &Workshop,
    ) -> Self {
        let contents = contents.and_then(|mut contents| {
            contents.retain(|path, bytes| workshop.read(path) != *bytes);
            match contents.keys().find(|path| !workshop.holds(path)) {
                Some(path) => Err(format!("{path} lies outside the project")),
                None if contents.is_empty() => Err("it changes no source".to_owned()),
                None => Ok(contents),
            }
        });
        Self { name, version, contents }
    }
}

#[derive(Debug)]
struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("interrupted; the same command goes on from here")
    }
}

/// Holds a trial of `project` with the test command `words`, and writes its suite folder.
pub fn hold(
    project: &Project,
    options: &Options,
    words: &[OsString],
    tell: &dyn Fn(Progress),
) -> Result<Findings> {
    let root = project.root();
    let runner = runner(&project.command(words)?)?;
    let (found, patch_folder) = match &options.faults {
        Faults::Patches(folder) => (patches::find(folder)?, Some(folder.canonicalize()?)),
        Faults::Reverts(_) => reverts::log(root).map(|_| (Vec::new(), None))?,
    };
    suite_folder::check_writable(&options.out)?;
    let out = options.out.canonicalize()?;
    ensure!(
        !root.starts_with(&out),
        "--out must name a folder of its own, not one that holds the project"
    );
    let own: Vec<&Path> = patch_folder
        .iter()
        .chain([&out, &project.store_folder])
        .map(PathBuf::as_path)
        .filter(|folder| !root.starts_with(folder))
        .collect();

    let key = format!("trial\0{}\0{}", root.display(), out.display());
    let folder = options.work.clone().or_else(|| cache_folder(&[], key.as_bytes()));
    let folder = folder.context("cannot work in your cache folder; name another with --work")?;
    let workshop = Workshop::open(&folder, root)?;
    let journal = take_up(&workshop, fingerprint(project, options, words, &own)?, options, tell)?;
    if !workshop.has_copy() {
        tell(Progress::Copying(&workshop.relocation.copy));
        workshop.make_copy(&own)?;
    }

    let passes = Passes::new(&workshop, project, options, words)?;
    let mut session = Session { passes, options, journal, tell };
    let baseline = session.begin()?;
    let candidates = match options.faults {
        Faults::Patches(_) => found.iter().map(|patch| patch.read(&workshop)).collect(),
        Faults::Reverts(count) => {
            let suite = reading::suite(&session.passes.project, &baseline.tests)?;
            reverts::latest(&workshop, &suite, runner.capabilities().source_suffixes, count)
        }
    }?;
    let mut outcomes = session.try_all(&candidates)?;
    let baseline = session.finish()?;

    let mut suite = matrix::suite(&session.passes.project, &baseline, &candidates, &mut outcomes)?;
    profile::apply(root, project.settings(), &mut suite)?
        .into_iter()
        .map(Progress::Warning)
        .for_each(tell);
    suite_folder::write(&suite, &out)?;
    if options.work.is_none() {
        workshop.remove_copy()?;
        workshop::remove(&workshop.folder.join(pass::OUTPUT))?;
    }
    let patches = candidates.into_iter().map(|candidate| candidate.name).zip(outcomes).collect();
    Ok(Findings { suite, patches, unfit: baseline.unfit })
}

/// The journal of an earlier trial of the same project and command, or else a new one.
fn take_up(
    workshop: &Workshop,
    fingerprint: i64,
    options: &Options,
    tell: &dyn Fn(Progress),
) -> Result<Journal> {
    let mut journal = Journal::read(workshop.folder.join(JOURNAL));
    // A trial that failed at once is likely to be repeated with something mended that we cannot see.
    if journal.steps.len() > 1 && !options.restarts {
        if matches!(journal.steps[0], Step::Began(earlier) if earlier == fingerprint) {
            tell(Progress::Resuming);
            return Ok(journal);
        }
        tell(Progress::Outdated);
    }
    workshop.clear()?;
    journal.steps.clear();
    journal.add(Step::Began(fingerprint))?;
    Ok(journal)
}

/// Of all that a trial's findings depend on. The folders in `own` are its input and output.
fn fingerprint(
    project: &Project,
    options: &Options,
    words: &[OsString],
    own: &[&Path],
) -> Result<i64> {
    let tree = Tree::scan(project.root(), &KnownFiles::default())?;
    let is_own =
        |path: &str| own.iter().any(|folder| project.root().join(path).starts_with(folder));
    let files: Vec<_> = tree.digests().filter(|(path, _)| !is_own(path)).collect();
    Ok(digest(format!("{:?}", (files, &project.folder, words, &options.build)).as_bytes()))
}

fn runner(command: &TestCommand) -> Result<Box<dyn Runner>> {
    match firstfail_runners::recognize(command) {
        Recognition::Runner(runner) => command.check_program().map(|()| runner),
        Recognition::NoTests => bail!("this command runs no tests"),
        Recognition::Unsupported(reason) => bail!(reason),
        Recognition::Unknown => bail!(
            "a trial needs each test's verdict, which firstfail can get only from {SUPPORTED}, or a [runner] in firstfail.toml"
        ),
    }
}
