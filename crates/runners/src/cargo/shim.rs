//! Stand-ins that cargo calls in place of test binaries, rustdoc and rustc.
//!
//! Each is a link to our own program. The first two hand their arguments, folder and environment
//! to the firstfail that made them, so that nothing of what cargo sets has to be imitated.

use std::env;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, Sender};

use serde::{Deserialize, Serialize};

use super::arguments::Words;
use crate::command::program_name;
use crate::process::{self, Child, Exit, Listener, Stream};

const RUNNER: &str = "firstfail-cargo-runner";
const RUSTDOC: &str = "firstfail-rustdoc";
const RUSTC_WRAPPER: &str = "firstfail-rustc-wrapper";

/// A call that cargo made.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub is_rustdoc: bool,
    /// For a test binary, its path and then its arguments.
    pub arguments: Vec<OsString>,
    pub folder: PathBuf,
    pub environment: Vec<(OsString, OsString)>,
}

impl Call {
    pub fn variable(&self, name: &str) -> Option<&OsString> {
        self.environment.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// Tells the same call apart from others in two runs of cargo.
    pub fn key(&self) -> Vec<OsString> {
        if !self.is_rustdoc {
            return self.arguments.iter().take(1).cloned().collect();
        }
        let words = Words(self.arguments.clone());
        let names =
            ["--crate-name", "--target"].into_iter().flat_map(|option| words.values(option));
        Words::default().with(self.variable("CARGO_MANIFEST_DIR")).with(names).0
    }
}

/// What a waiting shim is to do.
#[derive(Serialize, Deserialize)]
pub enum Answer {
    End(Exit),
    /// Become this program, with these arguments.
    Become(Vec<OsString>),
}

/// A shim that waits for its [`Answer`].
pub struct Caller(Stream);

impl Caller {
    pub fn answer(mut self, answer: &Answer) {
        // A shim that has gone was interrupted along with cargo.
        send(&mut self.0, answer).ok();
    }
}

/// The shims of one run of cargo.
pub struct Shims {
    listener: Listener,
    sender: Sender<Option<(Call, Caller)>>,
    calls: Receiver<Option<(Call, Caller)>>,
}

impl Shims {
    pub fn start() -> io::Result<Self> {
        let (sender, calls) = mpsc::channel();
        let accepted = sender.clone();
        let listener = Listener::start(move |stream| {
            if let Ok(call) = receive(&stream) {
                accepted.send(Some((call, Caller(stream)))).ok();
            }
        })?;
        let shims = Self { listener, sender, calls };
        link(&shims.runner())?;
        link(&shims.rustdoc())?;
        // On a file system that forbids running programs, cargo would fail for our sake.
        rustix::fs::access(shims.runner(), rustix::fs::Access::EXEC_OK)?;
        Ok(shims)
    }

    pub fn folder(&self) -> &Path {
        self.listener.folder()
    }

    pub fn runner(&self) -> PathBuf {
        self.folder().join(RUNNER)
    }

    pub fn rustdoc(&self) -> PathBuf {
        self.folder().join(RUSTDOC)
    }

    /// The calls that `cargo` makes, until it ends.
    pub fn calls<'a>(&'a self, cargo: &Child) -> impl Iterator<Item = (Call, Caller)> + use<'a> {
        cargo.notify(self.sender.clone(), None);
        self.calls.iter().map_while(|call| call)
    }
}

/// Makes the wrapper that instruments the workspace's crates. Its path must stay the same, or
/// cargo builds them again.
pub fn rustc_wrapper(folder: &Path) -> io::Result<PathBuf> {
    let draft = tempfile::tempdir_in(folder)?;
    link(&draft.path().join(RUSTC_WRAPPER))?;
    std::fs::rename(draft.path().join(RUSTC_WRAPPER), folder.join(RUSTC_WRAPPER))?;
    Ok(folder.join(RUSTC_WRAPPER))
}

fn link(path: &Path) -> io::Result<()> {
    process::link_program(env::current_exe()?, path)
}

/// If this process was started as one of cargo's stand-ins, does that job and never returns.
/// A program that runs `cargo test` through this crate calls this first.
pub fn act_as_shim() {
    let mut words = env::args_os();
    let own_path = PathBuf::from(words.next().unwrap_or_default());
    let error = match program_name(own_path.as_os_str()) {
        RUSTC_WRAPPER => {
            become_program(&Words(words.collect()).with(["-C", "instrument-coverage"]).0)
        }
        name @ (RUNNER | RUSTDOC) => match ask(&own_path, name == RUSTDOC, words.collect()) {
            Ok(Answer::End(exit)) => exit.imitate(),
            Ok(Answer::Become(words)) => become_program(&words),
            Err(error) => error,
        },
        _ => return,
    };
    eprintln!("firstfail: error: {}: {error}", own_path.display());
    std::process::exit(101);
}

fn become_program(words: &[OsString]) -> io::Error {
    process::replace_process(Command::new(&words[0]).args(&words[1..]))
}

fn ask(own_path: &Path, is_rustdoc: bool, arguments: Vec<OsString>) -> io::Result<Answer> {
    let call = Call {
        is_rustdoc,
        arguments,
        folder: env::current_dir()?,
        environment: env::vars_os().collect(),
    };
    let mut stream = Stream::connect(Listener::address_in(own_path.parent().unwrap_or(own_path)))?;
    send(&mut stream, &call)?;
    receive(&stream)
}

fn send(stream: &mut Stream, message: &impl Serialize) -> io::Result<()> {
    stream.write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

fn receive<T: serde::de::DeserializeOwned>(stream: &Stream) -> io::Result<T> {
    let mut line = String::new();
    BufReader::new(stream).read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}
