//! Tests run each in a process of its own: to scout, to take coverage, or to blame a crash.

use std::io;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use firstfail_core::TestIndex;
use firstfail_core::history::Status;

use crate::process::{Child, Exit, Grouping};
use crate::{Conductor, Event, Flow, TestResult, was_interrupted};

/// A test that hangs without its neighbours is given up after this, and thrice its binary's time.
const PATIENCE: Duration = Duration::from_secs(10);

/// One test's run in its own process.
pub struct Solo {
    /// `None` if it was ended before it had a verdict.
    pub result: Option<TestResult>,
    pub output: Vec<u8>,
}

/// For a test that starts now, and whose binary `took` this long as a whole.
pub fn deadline(took: Duration) -> Instant {
    Instant::now() + PATIENCE + 3 * took
}

pub fn run(command: &mut Command, deadline: Instant) -> io::Result<Solo> {
    let (start, mut output) = (Instant::now(), Vec::new());
    let exit = Child::spawn(command, Grouping::Own)?.follow(Some(deadline), |bytes| {
        output.extend_from_slice(bytes);
        Flow::Continue
    })?;
    let status = exit
        .filter(|_| !was_interrupted())
        .map(|exit| if exit == Exit::SUCCESS { Status::Pass } else { Status::Fail });
    Ok(Solo {
        result: status.map(|status| TestResult::timed(status, start.elapsed().as_secs_f64())),
        output,
    })
}

/// Does `work` for each test, in order and `workers` at once, and gives each
/// outcome to `take` until that says to stop.
pub fn each<T: Send>(
    workers: usize,
    tests: &[TestIndex],
    work: impl Fn(TestIndex) -> T + Sync,
    mut take: impl FnMut(TestIndex, T) -> Flow,
) {
    let next = AtomicUsize::new(0);
    let (sender, outcomes) = mpsc::channel();
    thread::scope(|scope| {
        for sender in vec![sender; workers.min(tests.len())] {
            let (next, work) = (&next, &work);
            scope.spawn(move || {
                while let Some(&test) =
                    tests.get(next.fetch_add(1, Ordering::SeqCst)).filter(|_| !was_interrupted())
                {
                    sender.send((test, work(test))).ok();
                }
            });
        }
        for (test, outcome) in outcomes {
            if take(test, outcome) == Flow::Stop {
                next.store(tests.len(), Ordering::SeqCst);
            }
        }
    });
}

/// Tells the conductor of a result.
pub fn report(conductor: &mut dyn Conductor, test: TestIndex, result: TestResult) -> Flow {
    if result.status == Status::Fail {
        conductor.observe(Event::Failed(test));
    }
    conductor.observe(Event::Finished(test, result))
}
