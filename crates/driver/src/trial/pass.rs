//! One pass over the copy's tests. It runs in a process of its own, a [worker](super::worker), so
//! that any runner can be silenced, given another environment and ended when it hangs.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use firstfail_runners::{family, was_interrupted};
use serde::{Deserialize, Serialize};

use super::relocation::place_of;
use super::workshop::{REQUEST, Workshop, remove, write_in};
use super::{Interrupted, Options};
use crate::{Project, git};

pub const ANSWER: &str = "answer.json";
pub const OUTPUT: &str = "output.log";
const SHOWN_LINES: usize = 15;

/// What a worker is to do.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub store: PathBuf,
    pub build: Option<OsString>,
    pub words: Vec<OsString>,
    pub task: Task,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Task {
    /// Take every test's coverage into the store, and report nothing else.
    pub records: bool,
    /// `None` for all.
    pub tests: Option<Vec<String>>,
    pub is_reversed: bool,
    /// Stop at this many failures.
    pub failure_limit: Option<usize>,
    pub patience: Option<Waits>,
}

/// Stretches without news, in seconds.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Waits {
    /// Until the tests are listed, which includes the build.
    pub start: f64,
    /// From then on.
    pub silence: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Pass,
    Fail,
    Flaky,
    Skip,
    Hang,
}

/// A test that was to run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub file: Option<String>,
    pub container: String,
    pub verdict: Option<Verdict>,
    pub seconds: f64,
    pub is_estimate: bool,
}

/// What a worker found.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Answer {
    /// In planned order. `None` if the tests did not all build and load.
    pub entries: Option<Vec<Entry>>,
    pub is_overdue: bool,
    /// The longest that there were.
    pub waits: Waits,
    pub warnings: Vec<String>,
}

/// Starts workers.
pub struct Passes<'a> {
    pub workshop: &'a Workshop,
    /// The copy.
    pub project: Project,
    options: &'a Options,
    words: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
}

impl<'a> Passes<'a> {
    pub fn new(
        workshop: &'a Workshop,
        original: &Project,
        options: &'a Options,
        words: &[OsString],
    ) -> Result<Self> {
        let mut words = words.to_vec();
        // From the copy, `../venv/bin/pytest` would lead nowhere.
        if let Some(program) =
            words.first_mut().filter(|word| word.as_encoded_bytes().contains(&b'/'))
        {
            let place = place_of(&original.folder.join(&program));
            if !place.starts_with(original.root()) {
                *program = place.into();
            }
        }
        let words = words.iter().map(|word| workshop.relocation.word(word)).collect();
        let (project, environment) = (workshop.project(original)?, environment(workshop)?);
        Ok(Self { workshop, project, options, words, environment })
    }

    pub fn run(&self, task: Task) -> Result<Answer> {
        let file = |name: &str| self.workshop.folder.join(name);
        let request = Request {
            store: self.project.store_folder.clone(),
            build: self.options.build.as_ref().map(|build| self.workshop.relocation.word(build)),
            words: self.words.clone(),
            task,
        };
        fs::write(file(REQUEST), serde_json::to_vec(&request)?)?;
        remove(&file(ANSWER))?;
        let output = File::create(file(OUTPUT))?;
        let (program, arguments) =
            self.options.worker.split_first().context("no worker is named")?;
        let mut worker = Command::new(program);
        worker.args(arguments).arg(file(REQUEST)).current_dir(&self.project.folder);
        worker.envs(self.environment.iter().cloned()).env_remove("FIRSTFAIL_STORE");
        git::leave_repository(&mut worker);
        worker.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        let ran = family::run(&mut worker);
        // It holds the command's arguments, which may be secret.
        remove(&file(REQUEST))?;
        ran.context("cannot start a pass")?;
        self.workshop.let_clock_move();
        ensure!(!was_interrupted(), Interrupted);
        // A faulty program can take its worker down, which is as good as not building.
        let answer =
            fs::read(file(ANSWER)).ok().and_then(|answer| serde_json::from_slice(&answer).ok());
        Ok(answer.unwrap_or_default())
    }

    /// The end of the last pass's output, for an error message.
    pub fn last_words(&self) -> String {
        let path = self.workshop.folder.join(OUTPUT);
        let output = fs::read(&path).unwrap_or_default();
        let output = String::from_utf8_lossy(&output);
        let lines: Vec<&str> = output.lines().collect();
        let shown = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n    ");
        format!("its output is in {}, and ends:\n    {shown}", path.display())
    }
}

/// The variables that keep tools in the copy, which would otherwise find their way back.
fn environment(workshop: &Workshop) -> Result<Vec<(OsString, OsString)>> {
    let Workshop { folder, relocation, .. } = workshop;
    let mut variables: Vec<(OsString, OsString)> =
        std::env::vars_os().map(|(name, value)| (name, relocation.word(&value))).collect();
    let python = folder.join("python");
    write_in(&python.join("sitecustomize.py"), include_bytes!("python/sitecustomize.py"))?;
    let theirs = variables.iter().filter(|(name, value)| name == "PYTHONPATH" && !value.is_empty());
    let theirs = theirs.flat_map(|(_, value)| std::env::split_paths(value));
    let python_path = std::env::join_paths([python].into_iter().chain(theirs))?;
    let target = relocation.copy.join("target");
    let ours = [
        ("PYTHONPATH", python_path.into()),
        ("FIRSTFAIL_ORIGINAL", relocation.original.clone()),
        ("FIRSTFAIL_COPY", relocation.copy.clone()),
        // A folder shared with the original would be left holding patched builds.
        ("CARGO_TARGET_DIR", target.clone()),
        ("CARGO_BUILD_BUILD_DIR", target),
        // A program built with `--coverage` writes its counts to where it was built.
        ("GCOV_PREFIX", folder.join("gcov")),
    ];
    variables.extend(ours.map(|(name, value)| (name.into(), value.into())));
    Ok(variables)
}
