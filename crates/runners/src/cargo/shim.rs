//! The shims that cargo calls in place of test binaries, rustdoc and rustc.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use crate::process::{Child, Listener, check_runnable};
use crate::shim::{self, Call, Caller, LINKED, RUSTC_WRAPPER};
use crate::words::Words;

const RUNNER: &str = "runner";
const RUSTDOC: &str = "rustdoc";

impl Call {
    pub fn is_rustdoc(&self) -> bool {
        self.shim.strip_prefix(LINKED) == Some(RUSTDOC)
    }

    /// Tells the same call apart from others in two runs of cargo.
    pub fn key(&self) -> Vec<OsString> {
        if !self.is_rustdoc() {
            return self.arguments.iter().take(1).cloned().collect();
        }
        let words = Words(self.arguments.clone());
        let names =
            ["--crate-name", "--target"].into_iter().flat_map(|option| words.values(option));
        Words::default().with(self.variable("CARGO_MANIFEST_DIR")).with(names).0
    }
}

/// The shims of one run of cargo.
pub struct Shims(Listener);

/// Calls that wait to be taken in turn.
pub struct Queue(Sender<Option<(Call, Caller)>>, Receiver<Option<(Call, Caller)>>);

impl Shims {
    /// Gives each call to `accept`, on another thread.
    pub fn start(accept: impl FnMut(Call, Caller) + Send + 'static) -> io::Result<Self> {
        let shims = Self(shim::listen(accept)?);
        shim::link(&shims.runner())?;
        shim::link(&shims.rustdoc())?;
        // On a file system that forbids running programs, cargo would fail for our sake.
        check_runnable(&shims.runner())?;
        Ok(shims)
    }

    pub fn queued() -> io::Result<(Self, Queue)> {
        let (sender, calls) = mpsc::channel();
        let queue = Queue(sender.clone(), calls);
        Ok((Self::start(move |call, caller| drop(sender.send(Some((call, caller)))))?, queue))
    }

    pub fn runner(&self) -> PathBuf {
        self.0.folder().join([LINKED, RUNNER].concat())
    }

    pub fn rustdoc(&self) -> PathBuf {
        self.0.folder().join([LINKED, RUSTDOC].concat())
    }
}

impl Queue {
    /// The calls that `cargo` makes, until it ends.
    pub fn calls(self, cargo: &Child) -> impl Iterator<Item = (Call, Caller)> + use<> {
        cargo.notify(self.0, None);
        self.1.into_iter().map_while(|call| call)
    }
}

/// Makes the wrapper that instruments the workspace's crates. Its path must stay the same, or
/// cargo builds them again.
pub fn rustc_wrapper(folder: &Path) -> io::Result<PathBuf> {
    let draft = tempfile::tempdir_in(folder)?;
    shim::link(&draft.path().join(RUSTC_WRAPPER))?;
    std::fs::rename(draft.path().join(RUSTC_WRAPPER), folder.join(RUSTC_WRAPPER))?;
    Ok(folder.join(RUSTC_WRAPPER))
}
