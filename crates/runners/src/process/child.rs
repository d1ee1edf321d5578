//! A child process that does not outlive its handle.

use std::io::{self, IsTerminal, Read};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::platform::{self, Pid, Signal};
use crate::Flow;

/// A daemon that a test leaves behind holds the pipe open, so its end cannot be waited for.
const LAST_OUTPUT_PATIENCE: Duration = Duration::from_millis(200);
/// Its number on Linux and macOS.
const SIGPIPE: i32 = 13;

/// Which process group a child joins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    /// Ours, so that it has the terminal just as the bare command would.
    Ours,
    /// A new one, so that it can be ended with all that it started.
    Own,
}

/// How a process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

impl Exit {
    pub const SUCCESS: Self = Self::Code(0);
    /// Whoever read its output has gone, which says nothing of its tests.
    pub const CLOSED_PIPE: Self = Self::Signal(SIGPIPE);

    /// As a shell would report it.
    pub fn code(self) -> i32 {
        match self {
            Self::Code(code) => code,
            Self::Signal(number) => 128 + number,
        }
    }

    /// Ends this process in the same way.
    pub fn imitate(self) -> ! {
        if let Self::Signal(number) = self {
            platform::die_of(number);
        }
        std::process::exit(self.code())
    }
}

type Output = Box<dyn Read + Send>;
type Listener = Box<dyn FnOnce() + Send>;

/// Signals a child, from any thread and while it is being followed.
#[derive(Clone)]
pub struct Handle {
    pid: Pid,
    grouping: Grouping,
    has_exited: Arc<AtomicBool>,
}

impl Handle {
    pub fn kill(&self) {
        self.send(Signal::KILL);
    }

    /// As Ctrl-C would, so that it can clean up. In a shell's background job, only a program that
    /// asks for that signal gets it.
    pub fn interrupt(&self) {
        self.send(Signal::INT);
    }

    fn send(&self, signal: Signal) {
        if !self.has_exited.load(Ordering::SeqCst) {
            platform::deliver(signal, self.pid, self.grouping);
        }
    }
}

pub struct Child {
    handle: Handle,
    stdout: Option<Output>,
    exit: Receiver<io::Result<Exit>>,
    on_exit: Arc<Mutex<Option<Listener>>>,
}

impl Child {
    pub fn spawn(command: &mut Command, grouping: Grouping) -> io::Result<Self> {
        if grouping == Grouping::Own {
            platform::lead_group(command);
            // Outside the terminal's own group, reading from it would suspend the child.
            if io::stdin().is_terminal() {
                command.stdin(Stdio::null());
            }
        }
        platform::was_interrupted();
        let mut process = command.spawn()?;
        let pid = Pid::from_child(&process);
        platform::watch(pid, grouping);
        let (sender, exit) = mpsc::channel();
        let child = Self {
            handle: Handle { pid, grouping, has_exited: Arc::default() },
            stdout: process.stdout.take().map(|stdout| Box::new(stdout) as Output),
            exit,
            on_exit: Arc::default(),
        };
        let (has_exited, on_exit) =
            (Arc::clone(&child.handle.has_exited), Arc::clone(&child.on_exit));
        thread::spawn(move || {
            let status = process.wait();
            platform::forget(pid);
            has_exited.store(true, Ordering::SeqCst);
            let exit = status.map(|status| {
                platform::fatal_signal(status)
                    .map_or(Exit::Code(status.code().unwrap_or(1)), Exit::Signal)
            });
            sender.send(exit).ok();
            if let Some(listener) = on_exit.lock().expect("no holder panics").take() {
                listener();
            }
        });
        Ok(child)
    }

    /// With its standard error in the same pipe as its output.
    pub fn spawn_merged(mut command: Command, grouping: Grouping) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let mut child = Self::spawn(command.stdout(writer.try_clone()?).stderr(writer), grouping)?;
        child.stdout = Some(Box::new(reader));
        Ok(child)
    }

    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Sends `message` once the child has ended.
    pub fn notify<T: Send + 'static>(&self, sender: mpsc::Sender<T>, message: T) {
        let listener = move || drop(sender.send(message));
        let mut slot = self.on_exit.lock().expect("no holder panics");
        if self.handle.has_exited.load(Ordering::SeqCst) {
            listener()
        } else {
            *slot = Some(Box::new(listener))
        }
    }

    pub fn take_stdout(&mut self) -> Option<Output> {
        self.stdout.take()
    }

    pub fn kill(&self) {
        self.handle.kill();
    }

    pub fn interrupt(&self) {
        self.handle.interrupt();
    }

    /// Unlike an interrupt, this also ends a shell's background job.
    pub fn terminate(&self) {
        self.handle.send(Signal::TERM);
    }

    pub fn wait(self) -> io::Result<Exit> {
        self.exit.recv().map_err(io::Error::other)?
    }

    /// Hands over piped output as it comes. `None` if the child was killed, because `read` said
    /// to stop or at the deadline.
    pub fn follow(
        mut self,
        deadline: Option<Instant>,
        mut read: impl FnMut(&[u8]) -> Flow,
    ) -> io::Result<Option<Exit>> {
        enum News {
            Output(Vec<u8>),
            OutputEnded,
            Exited,
        }
        let (sender, news) = mpsc::channel();
        self.notify(sender.clone(), News::Exited);
        let mut is_open = self.stdout.is_some();
        if let Some(mut stdout) = self.stdout.take() {
            thread::spawn(move || {
                let mut buffer = vec![0; 1 << 16];
                while let Ok(length @ 1..) = stdout.read(&mut buffer) {
                    sender.send(News::Output(buffer[..length].to_vec())).ok();
                }
                sender.send(News::OutputEnded).ok();
            });
        }
        let (mut deadline, mut is_running) = (deadline, true);
        while is_running || is_open {
            let patience = deadline.map_or(Duration::MAX, |deadline| {
                deadline.saturating_duration_since(Instant::now())
            });
            match news.recv_timeout(patience) {
                Ok(News::Output(bytes)) if read(&bytes) == Flow::Stop && is_running => {
                    return Ok(None);
                }
                Ok(News::Output(_)) => {}
                Ok(News::OutputEnded) => is_open = false,
                Ok(News::Exited) => {
                    (is_running, deadline) = (false, Some(Instant::now() + LAST_OUTPUT_PATIENCE))
                }
                Err(RecvTimeoutError::Timeout) if is_running => return Ok(None),
                Err(_) => break,
            }
        }
        self.wait().map(Some)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}
