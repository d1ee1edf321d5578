//! Driving a build tool's tests from outside: a shim stands in for each test binary that it starts.
//!
//! A shim is our own program under another name. It hands its arguments, folder and environment to
//! the firstfail that is waiting, so that nothing of what the tool sets has to be imitated.

pub mod alone;
mod starts;

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

pub use self::starts::ProgramStarts;
use crate::command::program_name;
use crate::process::{self, Exit, Listener, Stream};

/// How the name of a shim starts that is a link in the folder of its [`Listener`].
pub const LINKED: &str = "firstfail-shim-";
/// The first argument of a shim whose command must be the same in every run.
pub const UNLINKED: &str = "--act-as-shim";
/// Gives such a shim the folder of its [`Listener`].
pub const FOLDER_VARIABLE: &str = "FIRSTFAIL_SHIM_FOLDER";
/// The name of a link that calls rustc with coverage, and asks nobody.
pub const RUSTC_WRAPPER: &str = "firstfail-rustc-wrapper";

/// A call that a shim received.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// The name that it was called by.
    pub shim: String,
    /// For a test binary, its path and then its arguments.
    pub arguments: Vec<OsString>,
    pub folder: PathBuf,
    pub environment: Vec<(OsString, OsString)>,
}

impl Call {
    pub fn variable(&self, name: &str) -> Option<&OsString> {
        self.environment.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// `words`, in the call's folder and environment.
    pub fn command(&self, words: &[OsString]) -> Command {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(&self.folder);
        command.env_clear().envs(self.environment.iter().cloned());
        command
    }
}

/// What a waiting shim is to do in the end.
#[derive(Serialize, Deserialize)]
pub enum Answer {
    End(Exit),
    /// Become this program, with these arguments.
    Become(Vec<OsString>),
}

#[derive(Serialize, Deserialize)]
enum Order<A> {
    /// Print this many bytes, which follow.
    Print(u64),
    /// For the program that it becomes; `None` removes the variable.
    Set(String, Option<OsString>),
    Finish(A),
}

/// A shim that waits for its [`Answer`]. One that has gone was interrupted along with its tool.
pub struct Caller(Stream);

impl Caller {
    /// To the standard output that the tool gave it.
    pub fn print(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.tell(Order::Print(bytes.len() as u64));
            self.0.write_all(bytes).ok();
        }
    }

    pub fn set(&mut self, name: &str, value: Option<&OsStr>) {
        self.tell(Order::Set(name.to_owned(), value.map(OsStr::to_owned)));
    }

    pub fn answer(mut self, answer: &Answer) {
        self.tell(Order::Finish(answer));
    }

    fn tell(&mut self, order: Order<&Answer>) {
        send(&mut self.0, &order).ok();
    }
}

/// Gives each call to `accept`, on another thread.
pub fn listen(mut accept: impl FnMut(Call, Caller) + Send + 'static) -> io::Result<Listener> {
    Listener::start(move |stream| {
        if let Ok(call) = receive(&mut BufReader::new(&stream)) {
            accept(call, Caller(stream));
        }
    })
}

pub fn link(path: &Path) -> io::Result<()> {
    process::link_program(env::current_exe()?, path)
}

/// If this process was started as a stand-in, does that job and never returns. A program that runs
/// cargo's or Go's tests through this crate calls this first.
pub fn act_as_shim() {
    let mut words = env::args_os().peekable();
    let own_path = PathBuf::from(words.next().unwrap_or_default());
    let Err(error) = match program_name(own_path.as_os_str()) {
        RUSTC_WRAPPER => {
            let mut rustc = Command::new(words.next().unwrap_or_default());
            Err(process::replace_process(rustc.args(words).args(["-C", "instrument-coverage"])))
        }
        name if name.starts_with(LINKED) => {
            obey(own_path.parent().unwrap_or(&own_path), name, words.collect())
        }
        name if words.next_if_eq(UNLINKED).is_some() => {
            let folder = env::var_os(FOLDER_VARIABLE).unwrap_or_default();
            obey(folder.as_ref(), name, words.collect())
        }
        _ => return,
    };
    eprintln!("firstfail: error: {}: {error}", own_path.display());
    std::process::exit(101);
}

fn obey(
    folder: &Path,
    name: &str,
    arguments: Vec<OsString>,
) -> io::Result<std::convert::Infallible> {
    let mut call = Call {
        shim: name.to_owned(),
        arguments,
        folder: env::current_dir()?,
        environment: env::vars_os().filter(|(name, _)| name != FOLDER_VARIABLE).collect(),
    };
    let mut stream = Stream::connect(Listener::address_in(folder))?;
    send(&mut stream, &call)?;
    let mut orders = BufReader::new(stream);
    loop {
        match receive(&mut orders)? {
            Order::Print(length) => {
                io::copy(&mut orders.by_ref().take(length), &mut io::stdout())?;
                io::stdout().flush()?;
            }
            Order::Set(name, value) => {
                call.environment.retain(|(key, _)| *key != *name);
                call.environment.extend(value.map(|value| (name.into(), value)));
            }
            Order::Finish(Answer::End(exit)) => exit.imitate(),
            Order::Finish(Answer::Become(words)) => {
                return Err(process::replace_process(&mut call.command(&words)));
            }
        }
    }
}

fn send(stream: &mut Stream, message: &impl Serialize) -> io::Result<()> {
    stream.write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

fn receive<T: serde::de::DeserializeOwned>(reader: &mut impl BufRead) -> io::Result<T> {
    let mut line = String::new();
    reader.read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}
