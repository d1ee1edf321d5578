//! Finding the packages and their tests, with nothing built.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use firstfail_core::TestIndex;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::flags::{Flags, split_quoted};
use super::pattern::Pattern;
use super::source::{Role, Source};
use crate::shim::Call;
use crate::words::Words;
use crate::{ListedTest, Listing, TestCommand, Workers};

/// From here on, packages start in the order in which they are named.
const OLDEST_RELEASE: u32 = 21;
/// The flags that decide which files a package has.
const LISTING_FLAGS: [&str; 8] =
    ["asan", "compiler", "mod", "modcacherw", "modfile", "msan", "race", "tags"];
/// The flags and variables that make the same code behave differently.
const BEHAVIOUR_FLAGS: [&str; 9] =
    ["asan", "cpu", "gcflags", "ldflags", "modfile", "msan", "race", "short", "tags"];
const VARIABLES: [&str; 8] = [
    "CGO_ENABLED",
    "GOARCH",
    "GOEXPERIMENT",
    "GOFLAGS",
    "GOHOSTARCH",
    "GOHOSTOS",
    "GOOS",
    "GOVERSION",
];

/// All that one `go test` runs, in its order.
pub struct Inventory {
    pub command: TestCommand,
    pub flags: Flags,
    pub run: Pattern,
    /// The project's own program for starting test binaries, such as an emulator.
    pub own_exec: Vec<OsString>,
    pub packages: Vec<Package>,
    pub listing: Listing,
    pub description: String,
    /// The one that the tests are built for, as in `GOOS`.
    pub system: String,
}

/// A package, and some of its tests.
pub type Group = (usize, Vec<TestIndex>);

pub struct Package {
    pub import_path: String,
    pub folder: PathBuf,
    pub test_files: Vec<PathBuf>,
    /// Its positions in the listing.
    pub tests: Range<TestIndex>,
    pub has_main: bool,
    /// Its tests ask whether they run with `-v`.
    pub minds_verbosity: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Listed {
    import_path: String,
    dir: PathBuf,
    test_go_files: Vec<String>,
    x_test_go_files: Vec<String>,
    error: Option<IgnoredAny>,
}

impl Inventory {
    pub fn take(command: &TestCommand, mut flags: Flags) -> Result<Self> {
        let fields = ["-find", "-json=ImportPath,Dir,TestGoFiles,XTestGoFiles,Error"];
        let (environment, listed) = rayon::join(
            || ask(command, flags.start_of("env", |_| false).with(["-json"]).with(VARIABLES)),
            || list::<Listed>(command, &flags, &fields),
        );
        let mut environment: BTreeMap<String, String> = environment?.pop().unwrap_or_default();
        flags.add_defaults(&environment.remove("GOFLAGS").unwrap_or_default());
        check(&flags, environment.get("GOVERSION").map_or("", String::as_str))?;
        let (run, skip) = (Pattern::new(flags.value("run"))?, Pattern::new(flags.value("skip"))?);
        let choices = BEHAVIOUR_FLAGS.map(|name| flags.value(name));
        let mut inventory = Self {
            command: command.clone(),
            own_exec: own_exec(command, &flags, &environment),
            packages: Vec::new(),
            listing: Listing {
                has_whole_containers: true,
                stops_at_failure: flags.is_on("failfast"),
                runs_parts: run.picks_subtests() || skip.picks_subtests(),
                ..Listing::default()
            },
            description: format!("{environment:?} {choices:?} {:?}", flags.passed.0),
            system: environment.remove("GOOS").unwrap_or_default(),
            flags,
            run,
        };
        let scanned: Vec<Scanned> = listed?.into_par_iter().map(Scanned::new).collect();
        scanned.into_iter().for_each(|scanned| inventory.add(scanned, &skip));
        inventory.listing.workers = Workers { count: inventory.workers(), first_share: 0 };
        Ok(inventory)
    }

    fn add(&mut self, scanned: Scanned, skip: &Pattern) {
        let Scanned { mut package, names, has_errors } = scanned;
        let listing = &mut self.listing;
        let start = listing.tests.len() as TestIndex;
        let files: Vec<_> = package.test_files.iter().map(|it| self.command.relative(it)).collect();
        for (name, file) in names {
            let id = format!("{}::{name}", package.import_path);
            if !self.run.runs(&name) || skip.skips(&name) {
                listing.filtered_out.push(id);
                continue;
            }
            listing.tests.push(ListedTest {
                id,
                container: package.import_path.clone(),
                file: files[file].clone(),
                setups: package.has_main.then(|| package.import_path.clone()).into_iter().collect(),
                // Its coverage includes what it seems to get from a cache.
                is_isolated: true,
                ..ListedTest::default()
            });
        }
        listing.has_errors |= has_errors;
        package.tests = start..listing.tests.len() as TestIndex;
        self.packages.push(package);
    }

    fn workers(&self) -> usize {
        let asked = self.flags.value("p").parse().ok();
        let most = asked.or_else(|| self.command.variable("GOMAXPROCS")?.to_str()?.parse().ok());
        let tested = self.packages.iter().filter(|package| !package.tests.is_empty()).count();
        let most = most.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
        most.min(tested).max(1)
    }

    /// A test's name within its package.
    pub fn name(&self, test: TestIndex) -> &str {
        let ListedTest { id, container, .. } = &self.listing.tests[test as usize];
        &id[container.len() + "::".len()..]
    }

    /// The package whose binary go wants to run.
    pub fn called(&self, call: &Call) -> Option<usize> {
        self.packages.iter().position(|package| package.folder == call.folder)
    }

    /// The same, among some packages and their tests.
    pub fn called_among<'a>(&self, call: &Call, groups: &'a [Group]) -> Option<&'a Group> {
        groups.iter().find(|(package, _)| self.packages[*package].folder == call.folder)
    }

    /// `tests` by package, each where its first test is.
    pub fn by_package(&self, tests: &[TestIndex]) -> Vec<Group> {
        let (mut groups, mut places) = (Vec::new(), vec![None; self.packages.len()]);
        for &test in tests {
            let package = self.packages.partition_point(|package| package.tests.end <= test);
            let place = *places[package].get_or_insert_with(|| {
                groups.push((package, Vec::new()));
                groups.len() - 1
            });
            groups[place].1.push(test);
        }
        groups
    }
}

/// A package whose test files have been read.
struct Scanned {
    package: Package,
    /// In the order in which they run, each with the position of its file.
    names: Vec<(String, usize)>,
    has_errors: bool,
}

impl Scanned {
    fn new(listed: Listed) -> Self {
        let folder = listed.dir.canonicalize().unwrap_or(listed.dir);
        let files = listed.test_go_files.iter().chain(&listed.x_test_go_files);
        let test_files: Vec<PathBuf> = files.map(|file| folder.join(file)).collect();
        let sources: Vec<Source> = test_files.iter().map(|path| Source::read(path)).collect();
        let mut functions: Vec<_> = (sources.iter().enumerate())
            .flat_map(|(file, source)| source.functions.iter().map(move |it| (it, file)))
            .collect();
        functions.sort_by_key(|(function, _)| function.role);
        let mut seen = FxHashSet::default();
        let tests = functions.iter().filter(|(function, _)| function.role <= Role::Example);
        // A package and its external tests can each define a name, which nothing then tells apart.
        let distinct = tests.filter(|(function, _)| seen.insert(&function.name));
        let names = distinct.map(|&(function, file)| (function.name.clone(), file));
        let asks =
            |it: &Source| it.text.contains("testing.Verbose") || it.text.contains("\"test.v\"");
        let package = Package {
            import_path: listed.import_path,
            folder,
            test_files,
            tests: 0..0,
            has_main: functions.iter().any(|(function, _)| function.role == Role::Main),
            minds_verbosity: sources.iter().any(asks),
        };
        Self { package, names: names.collect(), has_errors: listed.error.is_some() }
    }
}

fn check(flags: &Flags, version: &str) -> Result<()> {
    let digits = version
        .split_once("go1.")
        .and_then(|(_, rest)| rest.split(|it: char| !it.is_ascii_digit()).next());
    let release = digits.and_then(|digits| digits.parse::<u32>().ok());
    ensure!(release >= Some(OLDEST_RELEASE), "{version} is older than go1.{OLDEST_RELEASE}");
    if let Some(name) = ["bench", "fuzz", "overlay"].iter().find(|it| !flags.value(it).is_empty()) {
        bail!("go test cannot be ordered with `-{name}`");
    }
    let has = |words: &Words, is_it: fn(&str) -> bool| {
        words.0.iter().any(|word| is_it(&word.to_string_lossy()))
    };
    ensure!(
        !has(&flags.packages, |word| word.ends_with(".go")),
        "go test is given files, not packages"
    );
    ensure!(
        !has(&flags.passed, |word| word.trim_start_matches('-').starts_with("test.")),
        "the tests get a `-test.` flag that go does not see"
    );
    Ok(())
}

/// For another platform, go looks for a program that is named after it.
fn own_exec(
    command: &TestCommand,
    flags: &Flags,
    environment: &BTreeMap<String, String>,
) -> Vec<OsString> {
    let platform = |names: [&str; 2]| names.map(|name| &*environment[name]).join("_");
    let (target, host) = (platform(["GOOS", "GOARCH"]), platform(["GOHOSTOS", "GOHOSTARCH"]));
    let mut usual = command.clone();
    usual.program = format!("go_{target}_exec").into();
    match flags.value("exec") {
        "" if target != host && usual.check_program().is_ok() => vec![usual.program],
        given => split_quoted(given),
    }
}

/// What `go list` says of the command's packages, broken ones too.
pub fn list<T: DeserializeOwned>(
    command: &TestCommand,
    flags: &Flags,
    more: &[&str],
) -> Result<Vec<T>> {
    let start = flags.start_of("list", |name| LISTING_FLAGS.contains(&name));
    ask(command, start.with(["-e"]).with(more).with(&flags.packages.0))
}

fn ask<T: DeserializeOwned>(command: &TestCommand, words: Words) -> Result<Vec<T>> {
    let output = command.build_with(words.0).output()?;
    ensure!(output.status.success(), "go cannot list the packages");
    let values = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    values.collect::<Result<_, _>>().context("cannot read go's list of packages")
}
