//! Answering the plugins of one command, and passing on what they report.

use std::io::Write;
use std::time::Instant;

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use serde::Serialize;

use super::Served;
use super::batches::Batches;
use super::message::Message;
use crate::process::Stream;
use crate::{Conductor, Event, Flow, Listing, Plan, RecordRequest, TestResult};

pub struct Peer {
    stream: Stream,
    pub is_connected: bool,
    /// Its listing is the one that was planned, so its positions mean the same tests.
    follows_plan: bool,
    /// Where the tests of its batches stand among all.
    places: Vec<TestIndex>,
    running: Option<(TestIndex, Instant)>,
}

impl Peer {
    pub fn new(stream: Stream) -> Self {
        Self { stream, is_connected: true, follows_plan: false, places: Vec::new(), running: None }
    }

    /// Turns its own position for the test that `message` is about into the conductor's.
    fn place(&self, message: &mut Message) {
        if let Message::Withdrawn(test)
        | Message::Covered(test, _)
        | Message::Started(test)
        | Message::Failed(test)
        | Message::Overflowed(test)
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
pub struct Session<'a> {
    conductor: &'a mut dyn Conductor,
    pub peers: Vec<Peer>,
    request: Option<RecordRequest>,
    plan: Option<(Vec<String>, Plan)>,
    pub batches: Batches,
    is_stopped: bool,
    retries_crashes: bool,
    pub served: Served,
}

impl<'a> Session<'a> {
    pub fn new(conductor: &'a mut dyn Conductor) -> Self {
        Self {
            conductor,
            peers: Vec::new(),
            request: None,
            plan: None,
            batches: Batches::default(),
            is_stopped: false,
            retries_crashes: false,
            served: Served::default(),
        }
    }

    pub fn hear(&mut self, peer: usize, mut message: Message) {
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
            Message::Overflowed(test) => self.report(Event::Overflowed(test)),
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
    pub fn lose(&mut self, peer: usize, was_ended: bool) {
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
