//! Our end of the protocol that code inside a runner speaks: one JSON value a line, each way.
//!
//! Each process of the runner connects. `hello`, `listing`, `batch`, `failed` and `tearing_down`
//! wait for an answer, and `"stop"` can be sent at any time.

mod batches;

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use serde::{Deserialize, Serialize};

use self::batches::Batches;
use crate::process::{Child, Exit, Listener, Stream};
use crate::{
    Conductor, Event, Flow, Footprint, Listing, Outline, Plan, RecordRequest, Setting, TestResult,
    was_interrupted,
};

/// How long to wait for a process that outlives the command, or for one to clean up.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Hello(Setting),
    Unsupported(String),
    Listing(Listing),
    /// Some of the tests. A process counts on through its own batches; their plans do not.
    Batch {
        task: String,
        listing: Listing,
    },
    Withdrawn(TestIndex),
    Covered(TestIndex, Footprint),
    Started(TestIndex),
    Failed(TestIndex),
    TearingDown(TestIndex),
    Finished {
        test: TestIndex,
        #[serde(with = "StatusName")]
        status: Status,
        seconds: f64,
        footprint: Option<Footprint>,
    },
    /// A started test will get no verdict, though its process lives.
    Abandoned(TestIndex),
    Setup {
        name: String,
        seconds: f64,
    },
    Outline(Outline),
    LoadTime(Footprint),
    Openings(BTreeMap<String, Vec<u32>>),
    /// A file in which the runner remembers this run for its next.
    StateFile(PathBuf),
}

#[derive(Deserialize)]
#[serde(remote = "Status", rename_all = "snake_case")]
enum StatusName {
    Pass,
    Fail,
    Flaky,
    Skip,
}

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
        let mut session = Session {
            conductor,
            peers: Vec::new(),
            request: None,
            plan: None,
            batches: Batches::default(),
            is_stopped: false,
            retries_crashes: false,
            served: Served::default(),
        };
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

struct Peer {
    stream: Stream,
    is_connected: bool,
    /// Its listing is the one that was planned, so its positions mean the same tests.
    follows_plan: bool,
    /// Where the tests of its batches stand among all.
    places: Vec<TestIndex>,
    running: Option<(TestIndex, Instant)>,
}

impl Peer {
    fn new(stream: Stream) -> Self {
        Self { stream, is_connected: true, follows_plan: false, places: Vec::new(), running: None }
    }

    /// Turns its own position for the test that `message` is about into the conductor's.
    fn place(&self, message: &mut Message) {
        if let Message::Withdrawn(test)
        | Message::Covered(test, _)
        | Message::Started(test)
        | Message::Failed(test)
        | Message::TearingDown(test)
        | Message::Finished { test, .. }
        | Message::Abandoned(test) = message
        {
            *test = self.places.get(*test as usize).copied().unwrap_or(*test);
        }
    }

    /// A peer that has gone needs no answer.
    fn tell(&mut self, answer: &impl Serialize) {
        let mut line = serde_json::to_vec(answer).expect("answers are plain data");
        line.push(b'\n');
        self.stream.write_all(&line).ok();
    }
}

/// Parallel workers all say hello and list; the conductor hears only the first.
struct Session<'a> {
    conductor: &'a mut dyn Conductor,
    peers: Vec<Peer>,
    request: Option<RecordRequest>,
    plan: Option<(Vec<String>, Plan)>,
    batches: Batches,
    is_stopped: bool,
    retries_crashes: bool,
    served: Served,
}

impl Session<'_> {
    fn hear(&mut self, peer: usize, mut message: Message) {
        self.peers[peer].place(&mut message);
        match message {
            Message::Hello(setting) => {
                if !std::mem::replace(&mut self.served.was_greeted, true) {
                    self.request = self.conductor.begin(setting);
                }
                self.peers[peer].tell(&self.request);
            }
            Message::Unsupported(reason) => self.served.unsupported = Some(reason),
            Message::Listing(listing) => self.answer_listing(peer, listing),
            Message::Batch { task, listing } => self.answer_batch(peer, &task, listing),
            Message::Withdrawn(test) => {
                self.peers[peer].running.take_if(|(running, _)| *running == test);
                self.report(Event::Withdrawn(test));
            }
            Message::Covered(test, footprint) => self.report(Event::Covered(test, footprint)),
            Message::StateFile(path) => {
                let contents = std::fs::read(&path).ok();
                self.served.state_files.push((path, contents));
            }
            Message::Started(test) => self.peers[peer].running = Some((test, Instant::now())),
            Message::Abandoned(test) => {
                self.served.was_abandoned |=
                    self.peers[peer].running.take_if(|(running, _)| *running == test).is_some();
            }
            Message::Failed(test) => {
                self.report(Event::Failed(test));
                self.peers[peer].tell(&"heard");
            }
            Message::TearingDown(test) => {
                self.report(Event::TearingDown(test));
                self.peers[peer].tell(&"heard");
            }
            Message::Finished { test, status, seconds, footprint } => {
                self.peers[peer].running = None;
                self.report(Event::Finished(test, TestResult::timed(status, seconds)));
                footprint
                    .into_iter()
                    .for_each(|footprint| self.report(Event::Covered(test, footprint)));
            }
            Message::Setup { name, seconds } => self.report(Event::SetUp { name, seconds }),
            Message::Outline(outline) => self.report(Event::Outlined(outline)),
            Message::Openings(lines) => self.report(Event::Opened(lines)),
            Message::LoadTime(footprint) => self.report(Event::Loaded(footprint)),
        }
    }

    fn answer_listing(&mut self, peer: usize, listing: Listing) {
        let ids: Vec<String> = listing.tests.iter().map(|test| test.id.clone()).collect();
        self.retries_crashes = listing.retries_crashes;
        let (planned, plan) =
            self.plan.get_or_insert_with(|| (ids.clone(), self.conductor.plan(listing)));
        self.served.left_out_all = plan.order.is_empty() && !planned.is_empty();
        let peer = &mut self.peers[peer];
        // Workers that disagree are the runner's to complain of.
        peer.follows_plan = *planned == ids;
        if self.is_stopped {
            peer.tell(&"stop");
        }
        peer.tell(&peer.follows_plan.then_some(&*plan));
    }

    fn answer_batch(&mut self, peer: usize, task: &str, listing: Listing) {
        let (plan, places) = self.batches.plan(task, listing, self.conductor);
        let peer = &mut self.peers[peer];
        peer.places.extend(places);
        peer.follows_plan = true;
        if self.is_stopped {
            peer.tell(&"stop");
        }
        peer.tell(&plan);
    }

    /// A process that dies in a test has failed it, unless it was told to die.
    fn lose(&mut self, peer: usize, was_ended: bool) {
        self.peers[peer].is_connected = false;
        if let Some((test, start)) = self.peers[peer].running.take().filter(|_| !was_ended) {
            if !self.retries_crashes {
                self.report(Event::Failed(test));
            }
            self.report(Event::Finished(
                test,
                TestResult::timed(Status::Fail, start.elapsed().as_secs_f64()),
            ));
        }
    }

    fn report(&mut self, mut event: Event) {
        if let Event::Finished(test, result) = &mut event {
            result.status = self.batches.judge(*test, result.status);
        }
        if self.conductor.observe(event) == Flow::Stop
            && !std::mem::replace(&mut self.is_stopped, true)
        {
            self.peers
                .iter_mut()
                .filter(|peer| peer.follows_plan)
                .for_each(|peer| peer.tell(&"stop"));
        }
    }
}
