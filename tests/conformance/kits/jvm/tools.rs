//! Maven and Gradle, set up to start as cheaply as they can.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::{Jvm, MAVEN};
use crate::kits::skip;
use crate::project::{Project, USUAL};

macro_rules! quick_start {
    ($($more:expr),*) => {
        concat!(
            "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-PrintWarnings -Xlog:disable ",
            "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote",
            $($more),*
        )
    };
}

const MAVEN_CLASSES: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/maven.jsa");
const GRADLE_HOME: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/gradle");
const GRADLE_SETTINGS: &str = "org.gradle.jvmargs=-Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
org.gradle.vfs.watch=false
";

pub const ENVIRONMENT: [(&str, &str); 3] = [
    (
        "MAVEN_OPTS",
        // Debian's Maven would end with a colour code, which would then start our last line.
        quick_start!(
            " -Djansi.noreset=true -XX:SharedArchiveFile=",
            env!("CARGO_TARGET_TMPDIR"),
            "/maven.jsa"
        ),
    ),
    ("GRADLE_OPTS", quick_start!()),
    ("GRADLE_USER_HOME", GRADLE_HOME),
];

/// The kit, if its programs are there.
pub fn ready(kit: &'static Jvm) -> Option<&'static Jvm> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    for program in ["javac", if kit.is_gradle { "gradle" } else { "mvn" }] {
        if !std::env::split_paths(&path).any(|folder| folder.join(program).is_file()) {
            skip(program);
            return None;
        }
    }
    if kit.is_gradle {
        take_the_daemon()
    } else {
        warm_maven()
    }
    Some(kit)
}

/// Downloads what most scenarios need before they start side by side, and archives Maven's classes.
fn warm_maven() {
    let lock = File::create(Path::new(MAVEN_CLASSES).with_extension("lock")).unwrap();
    lock.lock().unwrap();
    if !Path::new(MAVEN_CLASSES).exists() {
        let mut project = Project::new(&MAVEN, &USUAL);
        project.wrapped("record").passes().never_says("firstfail: warning");
        fs::remove_dir_all(project.root.join("target")).unwrap();
        project.set(
            "MAVEN_OPTS",
            &format!("{} -XX:ArchiveClassesAtExit={MAVEN_CLASSES}", quick_start!()),
        );
        project.bare().passes();
    }
}

/// One test at a time, for as long as its thread lives: a busy daemon would make Gradle start another.
fn take_the_daemon() {
    static TURN: Mutex<()> = Mutex::new(());
    thread_local!(static HELD: OnceCell<MutexGuard<'static, ()>> = const { OnceCell::new() });
    HELD.with(|held| {
        held.get_or_init(|| TURN.lock().unwrap_or_else(PoisonError::into_inner));
    });
    static STOPPER: OnceLock<Child> = OnceLock::new();
    STOPPER.get_or_init(|| {
        fs::create_dir_all(GRADLE_HOME).unwrap();
        fs::write(Path::new(GRADLE_HOME).join("gradle.properties"), GRADLE_SETTINGS).unwrap();
        // Its input ends when the tests' process does.
        let mut stopper = Command::new("sh");
        stopper.args(["-c", "cat; gradle --stop"]).envs(ENVIRONMENT);
        stopper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    });
}
