//! Ctrl-C and its kin end the tests, not us: what has finished is still to be recorded.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;

use super::Grouping;

/// A program that interrupted us may have interrupted our whole group, and a second interrupt
/// would cut the runner's summary short.
const GRACE: Duration = Duration::from_secs(1);

static CHILDREN: Mutex<Vec<(Pid, Grouping)>> = Mutex::new(Vec::new());

/// The latest signal that we caught, or 0.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(|| {
    let caught = Arc::default();
    // A signal that is ignored, as under `nohup`, must stay so for the tests.
    catch([SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&it| !is_ignored(it)).collect(), &caught);
    caught
});

fn catch(signals: Vec<i32>, caught: &Arc<AtomicUsize>) {
    for &signal in &signals {
        signal_hook::flag::register_usize(signal, Arc::clone(caught), signal as usize)
            .expect("these signals can be caught");
    }
    if let Ok(mut signals) = SignalsInfo::<WithOrigin>::new(signals) {
        thread::spawn(move || {
            signals.forever().for_each(|origin| forward(origin.signal, origin.process.is_some()))
        });
    }
}

fn caught() -> Option<Signal> {
    Signal::from_named_raw(CAUGHT.load(Ordering::SeqCst) as i32)
}

/// Whether the user has asked, with a signal, for the run to end.
pub fn was_interrupted() -> bool {
    caught().is_some()
}

/// For a runner that catches Ctrl-C even in a shell's background job, which starts out ignoring
/// it. Its tests do not ignore it then, so neither may we, nor what we start.
pub fn heed_ctrl_c() {
    if is_ignored(SIGINT) {
        catch(vec![SIGINT], &CAUGHT);
    }
}

/// Only Linux tells without unsafe code; elsewhere no signal counts as ignored.
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}

fn forward(number: i32, is_from_a_program: bool) {
    let Some(signal) = Signal::from_named_raw(number) else { return };
    send(signal, Grouping::Own);
    // A terminal's Ctrl-C has reached our group by itself.
    if number == SIGINT && is_from_a_program {
        thread::sleep(GRACE);
    }
    if number != SIGINT || is_from_a_program {
        send(signal, Grouping::Ours);
    }
}

pub(super) fn send(signal: Signal, to: Grouping) {
    let children = CHILDREN.lock().expect("no holder panics");
    children
        .iter()
        .filter(|(_, grouping)| *grouping == to)
        .for_each(|&(pid, grouping)| deliver(signal, pid, grouping));
}

/// It fails only for a process that has ended.
pub(super) fn deliver(signal: Signal, pid: Pid, grouping: Grouping) {
    match grouping {
        Grouping::Ours => kill_process(pid, signal).ok(),
        Grouping::Own => kill_process_group(pid, signal).ok(),
    };
}

pub(super) fn watch(pid: Pid, grouping: Grouping) {
    CHILDREN.lock().expect("no holder panics").push((pid, grouping));
    // Another signal may be one that the child ignores.
    if let Some(signal) = caught() {
        deliver(signal, pid, grouping);
    }
}

pub(super) fn forget(pid: Pid) {
    CHILDREN.lock().expect("no holder panics").retain(|&(child, _)| child != pid);
}
