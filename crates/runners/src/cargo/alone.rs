//! Tests run each in a process of its own: to scout, to take coverage, or to blame a crash.

use std::io;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use firstfail_core::TestIndex;
use firstfail_core::history::Status;

use super::survey::Survey;
use crate::process::{Child, Exit, Grouping};
use crate::{Flow, TestResult, was_interrupted};

/// One test's run in its own process.
pub struct Solo {
    /// `None` if it was ended before it had a verdict.
    pub result: Option<TestResult>,
    pub output: Vec<u8>,
}

/// The command for one test, with its output withheld.
pub fn command(survey: &Survey, test: TestIndex) -> Command {
    let binary = &survey.binaries[survey.binary_of(test)];
    let arguments = binary.libtest.as_ref().map(|libtest| {
        let name = &libtest.names[(test - binary.tests.start) as usize];
        libtest.arguments.without_filters().without_output_options().with(["--exact", name])
    });
    let mut command = survey.launch.real_command(&binary.call, arguments.as_ref());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    command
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

/// Does `work` for each test, in order and as many at once as the harness would, and gives each
/// outcome to `take` until that says to stop.
pub fn each<T: Send>(
    survey: &Survey,
    tests: &[TestIndex],
    work: impl Fn(TestIndex) -> T + Sync,
    mut take: impl FnMut(TestIndex, T) -> Flow,
) {
    let next = AtomicUsize::new(0);
    let (sender, outcomes) = mpsc::channel();
    thread::scope(|scope| {
        for sender in vec![sender; survey.listing.workers.count.min(tests.len())] {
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
