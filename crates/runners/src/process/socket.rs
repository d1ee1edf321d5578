//! Connections from the processes that we start.

use std::fs;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
#[cfg(unix)]
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

/// A socket's path is limited to about 100 bytes, and cargo splits a runner's path at spaces.
#[cfg(unix)]
const LONGEST_FOLDER: usize = 60;
/// How long a caller has to show the token.
const TOKEN_PATIENCE: Duration = Duration::from_secs(30);

/// Takes calls from this user alone. Its address is a path in a scratch folder that nobody else
/// can enter: a Unix socket, or a file that holds a loopback port, a space and a secret token.
pub struct Listener {
    folder: TempDir,
    is_closed: Arc<AtomicBool>,
}

impl Listener {
    /// Calls `accept`, on another thread, for each connection.
    #[cfg(unix)]
    pub fn start(accept: impl FnMut(Stream) + Send + 'static) -> io::Result<Self> {
        let listener = Self::new()?;
        let socket = UnixListener::bind(Self::address_in(listener.folder()))?;
        listener.take_calls(move || Ok(Stream::Unix(socket.accept()?.0)), accept);
        Ok(listener)
    }

    #[cfg(not(unix))]
    pub fn start(accept: impl FnMut(Stream) + Send + 'static) -> io::Result<Self> {
        Self::start_on_loopback(accept)
    }

    /// For callers without Unix sockets. Any user can reach a port, so a caller's first line has to
    /// be the token.
    pub fn start_on_loopback(accept: impl FnMut(Stream) + Send + 'static) -> io::Result<Self> {
        let listener = Self::new()?;
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let token = format!("{}\n", uuid::Uuid::new_v4().simple());
        let address = format!("{} {token}", socket.local_addr()?.port());
        fs::write(Self::address_in(listener.folder()), address)?;
        let accept = Arc::new(Mutex::new(accept));
        // A thread each, so that a silent stranger holds nobody up.
        let admit = move |stream: TcpStream| {
            let (accept, token) = (Arc::clone(&accept), token.clone());
            thread::spawn(move || {
                if shows_token(&stream, &token).unwrap_or(false) {
                    accept.lock().expect("no holder panics")(Stream::Loopback(stream));
                }
            });
        };
        listener.take_calls(move || Ok(socket.accept()?.0), admit);
        Ok(listener)
    }

    fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("firstfail-");
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(Self { folder: builder.tempdir_in(scratch_parent())?, is_closed: Arc::default() })
    }

    fn take_calls<T>(
        &self,
        next: impl FnMut() -> io::Result<T> + Send + 'static,
        accept: impl FnMut(T) + Send + 'static,
    ) {
        let is_closed = Arc::clone(&self.is_closed);
        thread::spawn(move || {
            std::iter::repeat_with(next)
                .take_while(|_| !is_closed.load(Ordering::SeqCst))
                .flatten()
                .for_each(accept);
        });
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

fn scratch_parent() -> PathBuf {
    let usual = std::env::temp_dir();
    #[cfg(unix)]
    if usual
        .to_str()
        .is_none_or(|path| path.len() > LONGEST_FOLDER || path.contains(char::is_whitespace))
    {
        return "/tmp".into();
    }
    usual
}

fn shows_token(mut stream: &TcpStream, token: &str) -> io::Result<bool> {
    let mut shown = vec![0; token.len()];
    stream.set_read_timeout(Some(TOKEN_PATIENCE))?;
    stream.read_exact(&mut shown)?;
    stream.set_read_timeout(None)?;
    stream.set_nodelay(true)?;
    // Takes as long wherever the first difference lies.
    Ok(shown.iter().zip(token.bytes()).fold(0, |differences, (a, b)| differences | (a ^ b)) == 0)
}

/// Either end of a connection.
pub enum Stream {
    #[cfg(unix)]
    Unix(UnixStream),
    Loopback(TcpStream),
}

impl Stream {
    /// Calls the [`Listener`] with this address.
    pub fn connect(address: impl AsRef<Path>) -> io::Result<Self> {
        #[cfg(unix)]
        if !address.as_ref().is_file() {
            return UnixStream::connect(address).map(Self::Unix);
        }
        let address = fs::read_to_string(address)?;
        let (port, token) = address.split_once(' ').ok_or(io::ErrorKind::InvalidData)?;
        let port: u16 = port.parse().map_err(io::Error::other)?;
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        stream.set_nodelay(true)?;
        stream.write_all(token.as_bytes())?;
        Ok(Self::Loopback(stream))
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        match self {
            #[cfg(unix)]
            Self::Unix(stream) => stream.try_clone().map(Self::Unix),
            Self::Loopback(stream) => stream.try_clone().map(Self::Loopback),
        }
    }
}

impl Read for &Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            #[cfg(unix)]
            Stream::Unix(stream) => (&*stream).read(buffer),
            Stream::Loopback(stream) => (&*stream).read(buffer),
        }
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self).read(buffer)
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            #[cfg(unix)]
            Self::Unix(stream) => stream.write(bytes),
            Self::Loopback(stream) => stream.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn the_loopback_port_admits_only_callers_with_the_token() {
        let (sender, callers) = mpsc::channel();
        let listener = Listener::start_on_loopback(move |stream| drop(sender.send(stream)));
        let listener = listener.unwrap();
        let address = Listener::address_in(listener.folder());
        let text = fs::read_to_string(&address).unwrap();
        let (port, token) = text.split_once(' ').unwrap();
        let call = || TcpStream::connect((Ipv4Addr::LOCALHOST, port.parse().unwrap())).unwrap();

        let (_silent, mut mistaken) = (call(), call());
        mistaken.write_all("x".repeat(token.len()).as_bytes()).unwrap();
        assert_eq!(mistaken.read(&mut [0]).unwrap(), 0);

        Stream::connect(&address).unwrap().write_all(b"hello").unwrap();
        assert_eq!(io::read_to_string(callers.recv().unwrap()).unwrap(), "hello");
        assert!(callers.try_recv().is_err());
    }
}
