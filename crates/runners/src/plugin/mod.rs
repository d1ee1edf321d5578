//! Our end of the protocol that code inside a runner speaks: one JSON value a line, each way.
//!
//! Each process of the runner connects. `hello`, `listing`, `batch`, `failed` and `tearing_down`
//! wait for an answer, and `"stop"` can be sent at any time.

mod batches;
mod message;
mod session;

use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use self::message::Message;
use self::session::{Peer, Session};
use crate::process::{Child, Exit, Listener, Stream};
use crate::{Conductor, was_interrupted};

/// How long to wait for a process that outlives the command, or for one to clean up.
const PATIENCE: Duration = Duration::from_secs(2);

enum News {
    Connected(Stream),
    Said(usize, serde_json::Result<Message>),
    Disconnected(usize),
    Exited,
}

/// Waits for plugins to connect.
pub struct Server {
    listener: Listener,
    sender: Sender<News>,
    news: Receiver<News>,
}

/// A path, and its contents if it exists.
pub type StateFile = (PathBuf, Option<Vec<u8>>);

/// What came of serving one command.
#[derive(Default)]
pub struct Served {
    pub was_greeted: bool,
    pub unsupported: Option<String>,
    /// The plan left out every test that there was.
    pub left_out_all: bool,
    /// A test was cut short from inside the runner.
    pub was_abandoned: bool,
    /// A test of some batch failed in the end.
    pub has_failure: bool,
    /// As they were before the run.
    pub state_files: Vec<StateFile>,
}

impl Server {
    pub fn start() -> io::Result<Self> {
        Self::start_with(Listener::start)
    }

    /// For plugins that cannot use a Unix socket.
    pub fn start_on_loopback() -> io::Result<Self> {
        Self::start_with(Listener::start_on_loopback)
    }

    fn start_with(
        listen: impl FnOnce(Box<dyn FnMut(Stream) + Send>) -> io::Result<Listener>,
    ) -> io::Result<Self> {
        let (sender, news) = mpsc::channel();
        let (accepted, mut count) = (sender.clone(), 0);
        let listener = listen(Box::new(move |stream| {
            let Ok(answers) = stream.try_clone() else { return };
            let (sender, peer) = (accepted.clone(), count);
            count += 1;
            sender.send(News::Connected(answers)).ok();
            thread::spawn(move || {
                let (mut reader, mut line) =
                    (BufReader::with_capacity(1 << 16, stream), Vec::new());
                // A line without an end comes from a process that died while writing it.
                while reader.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
                    sender.send(News::Said(peer, serde_json::from_slice(&line))).ok();
                    line.clear();
                }
                sender.send(News::Disconnected(peer)).ok();
            });
        }))?;
        Ok(Self { listener, sender, news })
    }

    /// A scratch folder that lasts as long as the server.
    pub fn folder(&self) -> &Path {
        self.listener.folder()
    }

    pub fn address(&self) -> PathBuf {
        Listener::address_in(self.folder())
    }

    /// Relays between `child`'s plugins and the conductor until it ends, or is ended after `limit`.
    pub fn serve(
        &self,
        child: Child,
        limit: Option<Duration>,
        conductor: &mut dyn Conductor,
    ) -> io::Result<(Exit, Served)> {
        child.notify(self.sender.clone(), News::Exited);
        let mut session = Session::new(conductor);
        let mut deadline = limit.map(|limit| Instant::now() + limit);
        let (mut is_running, mut is_overdue) = (true, false);
        loop {
            let is_awaited = is_running || session.peers.iter().any(|peer| peer.is_connected);
            let patience = match deadline {
                _ if !is_awaited => Duration::ZERO,
                _ if !is_running => PATIENCE,
                Some(deadline) => deadline.saturating_duration_since(Instant::now()),
                None => Duration::MAX,
            };
            match self.news.recv_timeout(patience) {
                Ok(News::Connected(stream)) => session.peers.push(Peer::new(stream)),
                Ok(News::Said(peer, message)) => session.hear(peer, message?),
                Ok(News::Disconnected(peer)) => session.lose(peer, is_overdue || was_interrupted()),
                Ok(News::Exited) => is_running = false,
                Err(_) if !is_running => {
                    let has_failure = session.batches.has_failure();
                    return Ok((child.wait()?, Served { has_failure, ..session.served }));
                }
                Err(_) => {
                    if std::mem::replace(&mut is_overdue, true) {
                        child.kill()
                    } else {
                        child.interrupt()
                    }
                    deadline = Some(Instant::now() + PATIENCE);
                }
            }
        }
    }
}
