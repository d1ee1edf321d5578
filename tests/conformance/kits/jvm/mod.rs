//! Maven and Gradle, under each JUnit.

mod builds;
mod junit;
mod tools;

use std::collections::BTreeMap;

use super::{Kit, Step, Test, value};

/// Both kits run every scenario under `--include-ignored`, and the rest of the time those that
/// depend most on the runner.
macro_rules! conforms_sparingly {
    ($kit:ident, except [$($excepted:ident),*]) => {
        crate::conforms!($kit, except [
            // Neither tool can be called from a folder that is no module.
            a_call_from_a_subfolder_sees_the_same_tests_and_changes,
            // Builds that share a folder overwrite each other's files.
            several_runs_at_once_lose_nothing,
            // A child process is not followed, so its test runs after any change: see `junit`.
            affected_follows_threads_and_child_processes,
            $($excepted),*
        ], ignore "JVMs are slow to start", but [
            the_test_of_a_changed_line_goes_first_and_x_leaves_the_rest_out,
            a_time_budget_stops_a_run_of_which_nothing_is_known,
            a_shard_with_no_tests_passes,
            a_green_run_prints_what_the_bare_command_does_and_two_lines,
            a_test_that_aborts_fails_and_finished_results_are_kept,
            help_is_the_runners_own,
        ]);
    };
}

// Maven's message does not quote the line, so `builds` has a scenario of its own.
conforms_sparingly!(maven, except[code_that_does_not_load_gets_the_runners_own_message]);
conforms_sparingly!(gradle, except []);

#[derive(Clone, Copy)]
pub struct Jvm {
    is_gradle: bool,
    is_junit4: bool,
    /// Replacements in the build file.
    variation: &'static [(&'static str, &'static str)],
}

const MAVEN: Jvm = Jvm { is_gradle: false, is_junit4: false, variation: &[] };
const GRADLE: Jvm = Jvm { is_gradle: true, ..MAVEN };

fn maven() -> Option<&'static Jvm> {
    tools::ready(&MAVEN)
}

fn gradle() -> Option<&'static Jvm> {
    tools::ready(&GRADLE)
}

impl Jvm {
    fn build_file(&self) -> (String, String) {
        let (path, text) = if self.is_gradle {
            ("build.gradle", include_str!("project/build.gradle"))
        } else {
            ("pom.xml", include_str!("project/pom.xml"))
        };
        let vary = |text: String, (old, new): &(&str, &str)| {
            assert!(text.contains(old), "{path} lacks {old}");
            text.replace(old, new)
        };
        (path.to_owned(), self.variation.iter().fold(text.to_owned(), vary))
    }

    /// A test class with this body.
    fn class(&self, group: &str, annotations: &str, body: &str) -> (String, String) {
        let (name, api) = (class_name(group), if self.is_junit4 { "" } else { ".jupiter.api" });
        let head = format!("package store;\n\nimport org.junit{api}.*;\n\n{annotations}");
        let text = format!("{head}\npublic class {name} extends Steps {{\n{body}}}\n");
        (format!("src/test/java/store/{name}.java"), text)
    }

    fn method(&self, (name, steps): &Test) -> String {
        let is_skipped = steps.iter().any(|step| matches!(step, Step::Skip));
        let skip = [" @Disabled", " @Ignore"][usize::from(self.is_junit4)];
        let body: String =
            steps.iter().map(|&step| format!("    {}\n", self.statement(step))).collect();
        let skip = if is_skipped { skip } else { "" };
        format!(
            "  @Test{skip}\n  public void {name}() throws Exception {{\n    log(\"{name}\");\n{body}  }}\n\n"
        )
    }

    fn statement(&self, step: Step) -> String {
        let check = |function: &str, call: fn(String, &str) -> String| {
            let (module, value) = value(function);
            format!("check({value}, {});", call(capitalized(module), function))
        };
        match step {
            Step::Check(function) => check(function, |class, name| format!("{class}.{name}()")),
            Step::CheckInThread(function) => {
                check(function, |class, name| format!("inThread({class}::{name})"))
            }
            Step::CheckStockInChild => r#"check("202", inChild(Depot.class));"#.into(),
            Step::Sleep(milliseconds) => format!("Thread.sleep({milliseconds});"),
            Step::SetFlag => "flag = true;".into(),
            Step::NeedFlag => "check(true, flag);".into(),
            Step::ForbidFlag => "check(false, flag);".into(),
            Step::FailOnce => "check(false, isFirstTime());".into(),
            Step::Abort => "Runtime.getRuntime().halt(134);".into(),
            Step::ExitWithSuccess => "System.exit(0);".into(),
            Step::Edit(module, old, new) => {
                format!(r#"edit("{}", "{old}", "{new}");"#, self.source(module))
            }
            Step::Skip => String::new(),
        }
    }
}

fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

fn class_name(group: &str) -> String {
    capitalized(group) + "Test"
}

impl Kit for Jvm {
    fn project(&self) -> Vec<(String, String)> {
        let files = [
            ("src/main/java/store/Shop.java", include_str!("project/Shop.java")),
            ("src/main/java/store/Depot.java", include_str!("project/Depot.java")),
            ("src/test/java/store/Steps.java", include_str!("project/Steps.java")),
            ("label.txt", "505"),
            (".gitignore", "target/\n"),
        ];
        let settings = self.is_gradle.then_some(("settings.gradle", "rootProject.name = 'store'"));
        let files = files.into_iter().chain(settings);
        files.map(|(path, text)| (path.into(), text.into())).chain([self.build_file()]).collect()
    }

    fn group(&self, name: &str, tests: &[Test]) -> Vec<(String, String)> {
        vec![self.class(name, "", &tests.iter().map(|test| self.method(test)).collect::<String>())]
    }

    fn source(&self, module: &str) -> String {
        format!("src/main/java/store/{}.java", capitalized(module))
    }

    fn command(&self) -> Vec<String> {
        let line = if self.is_gradle {
            "gradle --quiet --project-cache-dir target/gradle test"
        } else {
            "mvn --batch-mode --no-transfer-progress test -Dsurefire.useFile=false"
        };
        line.split(' ').map(String::from).collect()
    }

    fn filter(&self, word: &str) -> Vec<String> {
        let option = if self.is_gradle { "--tests=*Test.*" } else { "-Dtest=*Test#*" };
        vec![format!("{option}{word}*")]
    }

    fn environment(&self) -> Vec<(&'static str, &'static str)> {
        tools::ENVIRONMENT.into()
    }

    fn id(&self, group: &str, name: &str) -> String {
        let parentheses = if self.is_gradle && !self.is_junit4 { "()" } else { "" };
        format!("store.{}::{name}{parentheses}", class_name(group))
    }

    fn verdicts(&self, stdout: &str) -> BTreeMap<String, &'static str> {
        let signs = [
            (" FAILED", "fail"),
            ("<<<", "fail"),
            (" SKIPPED", "skip"),
            (" skipped", "skip"),
            (" PASSED", "pass"),
            ("Time elapsed", "pass"),
        ];
        let verdict = |line: &str| {
            let (_, verdict) = signs.into_iter().find(|(sign, _)| line.contains(sign))?;
            let test = if self.is_gradle { line.rsplit_once(" > ") } else { line.split_once("] ") };
            let name = test?.1.split([' ', '(']).next()?.rsplit('.').next()?;
            name.starts_with(char::is_lowercase).then(|| (name.to_owned(), verdict))
        };
        stdout.lines().filter_map(verdict).collect()
    }

    fn records_as_it_runs(&self) -> bool {
        true
    }
}
