mod own;
mod recording;

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::LazyLock;

use super::{Kit, Step, Test, value};

pub struct GoTest;

pub fn go_test() -> Option<&'static GoTest> {
    // Tests that started at once would each compile the standard library.
    static IS_INSTALLED: LazyLock<bool> = LazyLock::new(|| {
        let mut build = Command::new("go");
        build.args(["build", "testing/internal/testdeps"]).envs(GoTest.environment());
        build.env_remove("GOMAXPROCS").output().is_ok()
    });
    if !*IS_INSTALLED {
        super::skip("go");
    }
    IS_INSTALLED.then_some(&GoTest)
}

crate::conforms!(
    go_test,
    except [
        // The compiler does not quote the line, which this looks for. Go's own tests have its like.
        code_that_does_not_load_gets_the_runners_own_message,
        // go prints its help to standard error, and exits with 2. Likewise.
        help_is_the_runners_own,
    ]
);

/// Shared by all projects, so that the standard library is compiled once.
const BUILD_CACHE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/go-build");

const SHOP: &str = r#"package store

import "sync"

const rate = 303

func Price() int {
	amount := 101
	return amount
}

func Tax() int {
	return rate
}

func compute() int {
	return 404
}

var Cached = sync.OnceValue(compute)
"#;

const DEPOT: &str = r#"package store

import (
	"os"
	"strconv"
)

func Stock() int {
	count := 202
	return count
}

func Label() int {
	text, _ := os.ReadFile("../../label.txt")
	number, _ := strconv.Atoi(string(text))
	return number
}

const Unused = 0
"#;

const HEADER: &str = r#"
import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/store"
)

var flag bool
var _, _, _ = strings.Replace, syscall.Exit, store.Unused

func log(name string) {
	file, _ := os.OpenFile(os.Getenv("TEST_LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	fmt.Fprintln(file, name, os.Getpid())
	// Keeps the tests' costs alike on a busy machine.
	time.Sleep(20 * time.Millisecond)
}

func check(t *testing.T, actual, expected any) {
	if actual != expected {
		t.Fatalf("got %v", actual)
	}
}
"#;

/// The child is the test's own binary, as is usual in Go.
const IN_CHILD: &str = r#"arguments := []string{os.Args[0], "-test.run=^" + t.Name() + "$"}
	child, _ := os.StartProcess(os.Args[0], arguments, &os.ProcAttr{Env: append(os.Environ(), "CHILD=1")})
	state, _ := child.Wait()
	check(t, state.ExitCode(), 202)"#;
const AS_CHILD: &str = "if os.Getenv(\"CHILD\") != \"\" {\n\t\tos.Exit(store.Stock())\n\t}\n\t";

fn statement(step: Step) -> String {
    let call = |name: &str| format!("store.{}{}()", name[..1].to_uppercase(), &name[1..]);
    match step {
        Step::Check(function) => format!("check(t, {}, {})", call(function), value(function).1),
        Step::CheckInThread(function) => format!(
            "values := make(chan int)\n\tgo func() {{ values <- {} }}()\n\tcheck(t, <-values, {})",
            call(function),
            value(function).1
        ),
        Step::CheckStockInChild => IN_CHILD.into(),
        Step::Sleep(milliseconds) => format!("time.Sleep({milliseconds} * time.Millisecond)"),
        Step::SetFlag => "flag = true".into(),
        Step::NeedFlag => "check(t, flag, true)".into(),
        Step::ForbidFlag => "check(t, flag, false)".into(),
        Step::FailOnce => {
            r#"check(t, os.Mkdir(os.Getenv("TEST_LOG")+".once", 0o700) != nil, true)"#.into()
        }
        Step::Abort => "syscall.Kill(os.Getpid(), syscall.SIGKILL)".into(),
        // The harness itself catches `os.Exit(0)`.
        Step::ExitWithSuccess => "syscall.Exit(0)".into(),
        Step::Edit(module, old, new) => format!(
            r#"if text, _ := os.ReadFile("../../{module}.go"); os.Getenv("TEST_EDITS") != "" {{
		os.WriteFile("../../{module}.go", []byte(strings.ReplaceAll(string(text), "{old}", "{new}")), 0o600)
	}}"#
        ),
        Step::Skip => "t.Skip()".into(),
    }
}

impl Kit for GoTest {
    fn project(&self) -> Vec<(String, String)> {
        let files = [
            ("go.mod", "module example.com/store\n\ngo 1.27\n"),
            ("shop.go", SHOP),
            ("depot.go", DEPOT),
            ("label.txt", "505"),
        ];
        files.map(|(path, text)| (path.to_owned(), text.to_owned())).into()
    }

    fn group(&self, name: &str, tests: &[Test]) -> Vec<(String, String)> {
        let test = |(name, steps): &Test| {
            let has = |is_it: fn(&Step) -> bool| steps.iter().any(is_it);
            let start =
                if has(|step| matches!(step, Step::CheckStockInChild)) { AS_CHILD } else { "" };
            let body: String =
                steps.iter().map(|&step| format!("\t{}\n", statement(step))).collect();
            let log = if has(|step| matches!(step, Step::Skip)) {
                String::new()
            } else {
                format!("log(\"{name}\")")
            };
            format!("\nfunc Test_{name}(t *testing.T) {{\n\t{start}{log}\n{body}}}\n")
        };
        let text =
            format!("package {name}\n{HEADER}{}", tests.iter().map(test).collect::<String>());
        vec![(format!("tests/{name}/{name}_test.go"), text)]
    }

    fn source(&self, module: &str) -> String {
        format!("{module}.go")
    }

    fn command(&self) -> Vec<String> {
        ["go", "test", "-v", "-count=1", "-p=1", "-vet=off", "./..."].map(String::from).into()
    }

    fn filter(&self, word: &str) -> Vec<String> {
        vec!["-run".into(), word.into()]
    }

    fn environment(&self) -> Vec<(&'static str, &'static str)> {
        vec![
            ("GOCACHE", BUILD_CACHE),
            // With no paths in them, compiled packages serve every project.
            ("GOFLAGS", "-trimpath"),
            ("GOTOOLCHAIN", "local"),
            ("GOPROXY", "off"),
            ("GOWORK", "off"),
            // Spares each short-lived compiler and linker its garbage collection and idle threads.
            ("GOGC", "off"),
            ("GOMAXPROCS", "1"),
        ]
    }

    fn id(&self, group: &str, name: &str) -> String {
        format!("example.com/store/tests/{group}::Test_{name}")
    }

    fn verdicts(&self, stdout: &str) -> BTreeMap<String, &'static str> {
        let verdict = |line: &str| {
            let (word, rest) = line.strip_prefix("--- ")?.split_once(": ")?;
            let name = rest.split(' ').next()?.trim_start_matches("Test_");
            let verdict =
                ["pass", "fail", "skip"].into_iter().find(|it| it.eq_ignore_ascii_case(word));
            Some((name.to_owned(), verdict?))
        };
        stdout.lines().filter_map(verdict).collect()
    }

    fn records_as_it_runs(&self) -> bool {
        false
    }
}
