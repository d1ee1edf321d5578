//! The agent, which the user's JDK compiles once into the cache, and the JaCoCo that it records with.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::TestCommand;
use crate::cache::{self, Embedded, embed};

/// Group, artifact and version. The prober uses JaCoCo's internals, so no other version will do.
pub const JACOCO: [(&str, &str, &str); 4] = [
    ("org.jacoco", "org.jacoco.core", "0.8.16"),
    ("org.ow2.asm", "asm", "9.11.1"),
    ("org.ow2.asm", "asm-commons", "9.11.1"),
    ("org.ow2.asm", "asm-tree", "9.11.1"),
];

const AGENT: &[Embedded] = embed!("java/agent/":
    "MANIFEST.MF",
    "firstfail/Agent.java",
    "firstfail/Batch.java",
    "firstfail/ClassFile.java",
    "firstfail/Hooks.java",
    "firstfail/Json.java",
    "firstfail/Junit4.java",
    "firstfail/Junit4Classes.java",
    "firstfail/Link.java",
    "firstfail/Platform.java",
    "firstfail/ProbedClass.java",
    "firstfail/Prober.java",
    "firstfail/Recorder.java",
    "firstfail/Reflect.java",
    "firstfail/Run.java",
    "firstfail/Scope.java",
    "firstfail/Session.java",
    "firstfail/Site.java",
    "firstfail/Sources.java",
);
const PROBER: &[Embedded] = embed!("java/coverage/":
    "firstfail/jacoco/JacocoProber.java",
    "firstfail/jacoco/ProbeLines.java",
);

/// Tests may run on an older JVM than the one that builds them.
const FOR_JAVA_8: [&str; 6] = ["-source", "8", "-target", "8", "-nowarn", "-proc:none"];
const QUICK_START: [&str; 2] = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"];
/// A machine without a network should not pay for a failed download in every run.
const FETCH_AGAIN_AFTER: Duration = Duration::from_secs(60 * 60);

pub struct Agent<'a> {
    command: &'a TestCommand,
    scratch: &'a Path,
    folder: PathBuf,
}

impl<'a> Agent<'a> {
    pub fn build(command: &'a TestCommand, scratch: &'a Path) -> Result<Self> {
        let folder = cache::folder(AGENT, b"", scratch).context("cannot unpack the JVM agent")?;
        let agent = Self { command, scratch, folder };
        let make = |draft: &Path| {
            agent.compile(&agent.folder, AGENT, &[], draft)?;
            let mut jar = agent.jdk_tool("jar");
            jar.arg("cfm").arg(draft.join("agent.jar")).arg(agent.folder.join("MANIFEST.MF"));
            run(jar.arg("-C").arg(draft).arg("firstfail"))
        };
        cache::make(&agent.folder.join("built"), make)
            .context("firstfail needs a JDK to compile its agent")?;
        Ok(agent)
    }

    pub fn jar(&self) -> PathBuf {
        self.folder.join("built/agent.jar")
    }

    /// The class path of the prober. `fetching` is a command that copies [`JACOCO`] into a folder.
    pub fn jacoco(
        &self,
        insists: bool,
        fetching: impl Fn(&Path) -> Result<Command>,
    ) -> Result<Vec<PathBuf>> {
        let key = format!("{:?} {JACOCO:?}", self.folder.file_name());
        let sources = cache::folder(PROBER, key.as_bytes(), self.scratch)?;
        let (built, refusal) = (sources.join("built"), sources.join("refused"));
        let jars = |folder: &Path| {
            JACOCO.map(|(_, name, version)| folder.join(format!("{name}-{version}.jar")))
        };
        let make = |draft: &Path| {
            let age = fs::metadata(&refusal).ok().and_then(|it| it.modified().ok()?.elapsed().ok());
            let is_refused = !insists && age.is_some_and(|age| age < FETCH_AGAIN_AFTER);
            if !is_refused {
                run(&mut fetching(draft)?).ok();
            }
            let is_fetched = jars(draft).iter().all(|jar| jar.is_file());
            if !is_fetched && !is_refused && !crate::was_interrupted() {
                fs::write(&refusal, "")?;
            }
            let (group, name, version) = JACOCO[0];
            ensure!(
                is_fetched,
                "the build cannot download {group}:{name}:{version} (`firstfail record` tries again)"
            );
            self.compile(&sources, PROBER, &[&jars(draft)[..], &[self.jar()]].concat(), draft)
        };
        cache::make(&built, make).context("no coverage was recorded")?;
        Ok(jars(&built).into_iter().chain([built]).collect())
    }

    fn compile(&self, from: &Path, files: &[Embedded], jars: &[PathBuf], to: &Path) -> Result<()> {
        let mut javac = self.jdk_tool("javac");
        javac.args(FOR_JAVA_8).arg("-d").arg(to);
        javac.arg("-cp").arg(std::env::join_paths(jars.iter().map(|jar| &**jar).chain([to]))?);
        let paths = files.iter().map(|(path, _)| *path).filter(|path| path.ends_with(".java"));
        run(javac.args(paths.map(|path| from.join(path))))
    }

    /// From where the build tools take their own JVM.
    fn jdk_tool(&self, name: &str) -> Command {
        let home = self.command.variable("JAVA_HOME").filter(|home| !home.is_empty());
        let program = home.map_or(name.into(), |home| Path::new(&home).join("bin").join(name));
        let mut command = self.command.sibling(program);
        command.args(QUICK_START);
        command
    }
}

fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().context(format!("cannot start `{name}`"))?;
    let message = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{name}` failed: {}", message.lines().next().unwrap_or(""));
    Ok(())
}
