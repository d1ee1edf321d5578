//! The project in C, with one shell script a test, for CTest and for the custom runner.

use std::collections::BTreeMap;
use std::process::Command;

use super::{Step, Test, value};

const SHOP: &str = "#include \"store.h\"

#define RATE 303

int price(void) {
    int amount = 101;
    return amount;
}

int tax(void) {
    return RATE;
}

static int compute(void) {
    return 404;
}

int cached(void) {
    static int value;
    return value ? value : (value = compute());
}
";

const DEPOT: &str = r#"#include <stdio.h>
#include "store.h"

int stock(void) {
    int count = 202;
    return count;
}

int label(void) {
    int number = 0;
    return fscanf(fopen("label.txt", "r"), "%d", &number) ? number : 0;
}
"#;

/// Checks the function that it is given by name.
const CHECK: &str = r#"#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "store.h"

static struct { const char *name; int (*call)(void); } table[] = {
    {"price", price}, {"tax", tax}, {"cached", cached}, {"stock", stock}, {"label", label}};
static int found;

static void *evaluate(void *wanted) {
    for (int row = 0; row < 5; row++)
        if (!strcmp(table[row].name, wanted)) found = table[row].call();
    return 0;
}

int main(int count, char **words) {
    pthread_t thread;
    if (count < 3) return 0;
    if (count == 3) evaluate(words[1]);
    else if (!pthread_create(&thread, 0, evaluate, words[1])) pthread_join(thread, 0);
    printf("found %d\n", found);
    return found != atoi(words[2]);
}
"#;

pub fn sources() -> Vec<(String, String)> {
    let header = "int price(void), tax(void), cached(void), stock(void), label(void);\n";
    let files = [
        ("src/shop.c", SHOP),
        ("src/depot.c", DEPOT),
        ("src/check.c", CHECK),
        ("src/store.h", header),
        ("label.txt", "505"),
        (".gitignore", "target/\n"),
    ];
    files.map(|(path, text)| (path.to_owned(), text.to_owned())).into()
}

/// Scripts run in the project's root. A flag belongs to the process that starts the tests, and the
/// test that looks for it takes it away.
fn statement(step: Step) -> String {
    let check = |function: &str| format!("target/check {function} {}", value(function).1);
    match step {
        Step::Check(function) => check(function),
        Step::CheckInThread(function) => check(function) + " in-thread",
        Step::CheckStockInChild => format!("sh -c '{}'", check("stock")),
        Step::Sleep(milliseconds) if milliseconds > 60_000 => "exec sleep 600".into(),
        Step::Sleep(milliseconds) => format!("sleep {}", f64::from(milliseconds) / 1000.0),
        Step::SetFlag => r#"touch "$TEST_LOG.$PPID""#.into(),
        Step::NeedFlag => r#"rm "$TEST_LOG.$PPID""#.into(),
        Step::ForbidFlag => r#"if rm "$TEST_LOG.$PPID"; then exit 1; fi"#.into(),
        Step::FailOnce => {
            r#"test -e "$TEST_LOG.once" || { touch "$TEST_LOG.once"; exit 1; }"#.into()
        }
        Step::Abort => "kill -s ABRT $$".into(),
        Step::ExitWithSuccess => "exit 0".into(),
        Step::Edit(module, old, new) => {
            format!(r#"test -z "$TEST_EDITS" || sed -i s/{old}/{new}/ src/{module}.c"#)
        }
        Step::Skip => "exit 77".into(),
    }
}

/// Every test starts the program, as one that shows no coverage counts as reached by any change.
pub fn scripts(group: &str, tests: &[Test]) -> Vec<(String, String)> {
    let script = |(name, steps): &Test| {
        let body: String = steps.iter().map(|&step| statement(step) + "\n").collect();
        let start =
            format!("set -e\necho \"{name} $$\" >> \"$TEST_LOG\"\nsleep 0.02\ntarget/check\n");
        (format!("tests/{group}/{name}"), start + &body)
    };
    tests.iter().map(script).collect()
}

/// Test names and verdicts, from the lines that `split` takes for an id and a word.
pub fn verdicts<'a>(
    stdout: &'a str,
    split: impl Fn(&'a str) -> Option<(&'a str, &'a str)>,
) -> BTreeMap<String, &'static str> {
    let verdict = |(id, words): (&str, &str)| {
        let kind = ["pass", "skip"].into_iter().find(|kind| words.to_lowercase().contains(kind));
        (id.rsplit('/').next().unwrap().to_owned(), kind.unwrap_or("fail"))
    };
    stdout.lines().filter_map(split).map(verdict).collect()
}

/// Whether all of these programs are installed; if not, the test is skipped.
pub fn has(programs: &[&str]) -> bool {
    let missing =
        programs.iter().find(|program| Command::new(program).arg("--version").output().is_err());
    missing.inspect(|program| super::skip(&format!("{program} on PATH"))).is_none()
}
