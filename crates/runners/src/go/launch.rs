//! Starting `go test` with our shim as its `-exec`, and hearing from it and from test binaries.

use std::ffi::OsString;
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result};

use super::inventory::Inventory;
use crate::Flow;
use crate::process::{Child, Exit, Grouping, Handle, Listener};
use crate::shim::{self, Call, Caller, FOLDER_VARIABLE, UNLINKED};
use crate::words::Words;

/// The flags that make a run write files.
const REPORT_FLAGS: [&str; 9] = [
    "artifacts",
    "blockprofile",
    "coverprofile",
    "cpuprofile",
    "memprofile",
    "mutexprofile",
    "o",
    "outputdir",
    "trace",
];

/// Who a piece of [`News`] is about.
#[derive(Clone, Copy)]
pub enum Process {
    Go,
    /// The test binary of this package.
    Binary(usize),
}

pub enum News {
    /// go wants a test binary run.
    Called(Call, Caller),
    Printed(Process, Vec<u8>, Instant),
    Ended(Process, Exit, Instant),
}

/// One running `go test`.
pub struct Launch {
    pub go: Handle,
    sender: Sender<News>,
    news: Receiver<News>,
    _listener: Listener,
}

impl Launch {
    /// The user's command with further `flags`, for `packages` if they are not its own.
    pub fn main(inventory: &Inventory, packages: Option<&[usize]>, flags: &[&str]) -> Result<Self> {
        Self::start(inventory, packages, flags, false)
    }

    /// A silent command that writes no reports and gets no cached results. `flags` overrule its own.
    pub fn aside(inventory: &Inventory, packages: &[usize], flags: &[&str]) -> Result<Self> {
        Self::start(inventory, Some(packages), flags, true)
    }

    fn start(
        inventory: &Inventory,
        packages: Option<&[usize]>,
        more: &[&str],
        is_aside: bool,
    ) -> Result<Self> {
        let Inventory { command, flags, .. } = inventory;
        let (sender, news) = mpsc::channel();
        let calls = sender.clone();
        let listener =
            shim::listen(move |call, caller| drop(calls.send(News::Called(call, caller))))
                .context("cannot prepare a temporary folder")?;
        let mut words = flags.start_of("test", |name| !is_aside || !REPORT_FLAGS.contains(&name));
        if is_aside {
            // GOFLAGS can name a profile too, and without one the build would differ.
            let profile = format!("-coverprofile={}/profile", listener.folder().display());
            words = words.with(flags.is_on("coverprofile").then_some(profile));
        }
        let reruns = (is_aside || command.is_trial) && flags.value("count").is_empty();
        words = words.with(more).with(reruns.then_some("-count=1"));
        let named = packages.filter(|_| !flags.packages.0.is_empty());
        let named = named.map(|packages| names(inventory, packages));
        let end = flags.end_of(named.unwrap_or(flags.packages.clone()), exec_flag()?);
        let mut go = command.build_with(words.with(end.0).0);
        go.env(FOLDER_VARIABLE, listener.folder()).stdout(Stdio::piped());
        if is_aside {
            go.stdin(Stdio::null()).stderr(Stdio::null());
        }
        let go = command.start(&mut go, if is_aside { Grouping::Own } else { Grouping::Ours })?;
        let launch = Self { go: go.handle(), sender, news, _listener: listener };
        launch.follow(Process::Go, go);
        Ok(launch)
    }

    /// Makes news of a child's output and end.
    pub fn follow(&self, process: Process, child: Child) {
        let sender = self.sender.clone();
        thread::spawn(move || {
            let exit = child.follow(None, |bytes| {
                sender.send(News::Printed(process, bytes.to_vec(), Instant::now())).ok();
                Flow::Continue
            });
            let exit = exit.ok().flatten().unwrap_or(Exit::Code(1));
            sender.send(News::Ended(process, exit, Instant::now())).ok();
        });
    }

    pub fn next(&self) -> News {
        self.news.recv().expect("we hold a sender")
    }

    /// The calls that go makes, until it ends.
    pub fn calls(&self) -> impl Iterator<Item = (Call, Caller)> {
        std::iter::from_fn(|| {
            loop {
                match self.next() {
                    News::Called(call, caller) => return Some((call, caller)),
                    News::Printed(..) => {}
                    News::Ended(..) => return None,
                }
            }
        })
    }
}

/// It is part of the key of go's cached results, so it names nothing temporary.
fn exec_flag() -> Result<OsString> {
    let program = std::env::current_exe()?;
    let path = program.to_str().context("firstfail's own path is not UTF-8")?;
    let quote = ['\'', '"'].into_iter().find(|&quote| !path.contains(quote));
    let quote = quote.context("go cannot be given firstfail's own path")?;
    Ok(format!("-exec={quote}{path}{quote} {UNLINKED}").into())
}

/// Outside modules and GOPATH, a package has no import path that go would take.
fn names(inventory: &Inventory, packages: &[usize]) -> Words {
    let name = |&package: &usize| {
        let package = &inventory.packages[package];
        let is_local = package.import_path.starts_with("_/");
        if is_local { package.folder.as_os_str() } else { package.import_path.as_ref() }
    };
    Words::default().with(packages.iter().map(name))
}
