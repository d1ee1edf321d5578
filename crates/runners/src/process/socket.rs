//! Connections from the processes that we start.

use std::io;
use std::os::unix::net::UnixListener;
pub use std::os::unix::net::UnixStream as Stream;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use tempfile::TempDir;

/// A socket's path is limited to about 100 bytes, and cargo splits a runner's path at spaces.
const LONGEST_FOLDER: usize = 60;

/// A socket in a scratch folder that only this user can enter.
pub struct Listener {
    folder: TempDir,
    is_closed: Arc<AtomicBool>,
}

impl Listener {
    /// Calls `accept`, on another thread, for each connection.
    pub fn start(mut accept: impl FnMut(Stream) + Send + 'static) -> io::Result<Self> {
        let usual = std::env::temp_dir();
        let is_fit = usual.to_str().is_some_and(|path| {
            path.len() <= LONGEST_FOLDER && !path.contains(char::is_whitespace)
        });
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let parent = if is_fit { usual } else { "/tmp".into() };
        let folder = tempfile::Builder::new()
            .prefix("firstfail-")
            .permissions(private)
            .tempdir_in(parent)?;
        let socket = UnixListener::bind(Self::address_in(folder.path()))?;
        let is_closed = Arc::<AtomicBool>::default();
        let closed = Arc::clone(&is_closed);
        thread::spawn(move || {
            socket
                .incoming()
                .flatten()
                .take_while(|_| !closed.load(Ordering::SeqCst))
                .for_each(&mut accept);
        });
        Ok(Self { folder, is_closed })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn address_in(folder: &Path) -> PathBuf {
        folder.join("socket")
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::SeqCst);
        // Wakes the accepting thread.
        Stream::connect(Self::address_in(self.folder())).ok();
    }
}
