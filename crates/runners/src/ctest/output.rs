//! One call of CTest: showing its output, and stopping it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::thread;

use anyhow::{Context, Result};

use super::arguments::Arguments;
use super::catalog::Catalog;
use super::tally::Tally;
use crate::process::Grouping;
use crate::words::Words;
use crate::{Conductor, Event, Flow, Plan, was_interrupted};

/// CTest's exit code when tests fail.
const FAILED: i32 = 8;

/// How one call of CTest went.
pub struct Followed<'a> {
    pub code: i32,
    pub tally: Tally<'a>,
}

/// What the user sees of it.
pub struct Screen {
    pub is_on: bool,
    /// A text, and the one to show instead.
    pub disguise: Option<[String; 2]>,
}

pub fn follow<'a>(
    arguments: &Arguments,
    words: &Words,
    catalog: &'a Catalog,
    plan: &Plan,
    screen: &Screen,
    conductor: &mut dyn Conductor,
) -> Result<Followed<'a>> {
    let (errors, writer) = io::pipe()?;
    // In its own group, since CTest does not pass a signal on to its tests.
    let mut child = arguments
        .command
        .start(arguments.call(words).stdout(Stdio::piped()).stderr(writer), Grouping::Own)?;
    let stdout = child.take_stdout().context("it is piped")?;
    let mut tally = Tally::new(catalog, arguments.attempts());
    let (mut is_stopped, mut has_failure) = (false, false);
    thread::scope(|scope| {
        scope.spawn(|| lines(errors).for_each(|line| screen.show(&line, io::stderr())));
        for line in lines(stdout) {
            if is_stopped {
                continue;
            }
            screen.show(&line, io::stdout());
            for event in tally.read(&String::from_utf8_lossy(&line)) {
                has_failure |= matches!(event, Event::Failed(_));
                let wants_stop = conductor.observe(event) == Flow::Stop;
                let is_through = tally.statuses.len() >= plan.order.len();
                // At a failure CTest stops by itself, and still writes its reports.
                is_stopped |= wants_stop && !is_through && !(plan.stops_at_failure && has_failure);
            }
            if is_stopped {
                child.terminate();
            }
        }
    });
    let code = child.wait()?.code();
    let is_ours = is_stopped && !was_interrupted();
    Ok(Followed { code: if is_ours { FAILED * i32::from(has_failure) } else { code }, tally })
}

/// With their ends.
fn lines(stream: impl Read) -> impl Iterator<Item = Vec<u8>> {
    let mut reader = BufReader::new(stream);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        (reader.read_until(b'\n', &mut line).ok()? > 0).then_some(line)
    })
}

impl Screen {
    /// A closed pipe is no reason to stop.
    fn show(&self, line: &[u8], mut stream: impl Write) {
        if self.is_on {
            let disguised = (self.disguise.as_ref())
                .and_then(|[ours, real]| Some(str::from_utf8(line).ok()?.replace(ours, real)));
            stream.write_all(disguised.as_ref().map_or(line, String::as_bytes)).ok();
        }
    }
}
