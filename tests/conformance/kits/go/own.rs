//! What is particular to go test.

use std::time::{Duration, SystemTime};

use super::*;
use crate::kits::Step::*;
use crate::project::{Project, Ran, USUAL};

crate::scenarios![[go_test]:
    every_kind_of_test_is_listed_and_prints_as_it_does_bare,
    subtest_filters_hold_and_leave_the_change_pending,
    gos_cache_serves_whole_passes_and_no_others,
    a_slow_package_goes_first_and_x_ends_the_others,
    test_main_can_skip_its_tests_or_fail_them_all,
    a_file_that_test_main_also_reads_reaches_every_test,
    output_that_looks_like_a_failure_leaves_no_test_out,
    the_projects_own_coverage_and_exec_are_kept,
    an_edit_to_a_test_file_reaches_the_tests_that_can_run_it,
    build_errors_vet_and_help_are_gos_own,
    a_race_fails_its_test_and_probes_are_none,
    a_background_job_heeds_ctrl_c_as_go_does,
];

const KINDS: &str = r#"package kinds

import (
	"fmt"
	"testing"
)

func Example() {
	fmt.Println(1)
	// Output: 2
}

func Example_unchecked() {}

func FuzzSeeds(f *testing.F) {
	f.Add(1)
	f.Fuzz(func(t *testing.T, number int) { t.Error("seed", number) })
}

func BenchmarkNever(b *testing.B) {}

func TestParallel(t *testing.T) {
	t.Parallel()
	t.Run("late", func(t *testing.T) {
		t.Parallel()
		t.Error("two\nlines")
	})
}

func TestTable(t *testing.T) {
	t.Log("shown, and quotes\n--- FAIL: TestTwin (0.00s)")
	t.Run("good", func(t *testing.T) { t.Log("hidden") })
	t.Run("bad case", func(t *testing.T) {
		t.Run("deep", func(t *testing.T) { t.Fatal("wrong") })
	})
}

func TestSkips(t *testing.T) { t.Skip() }

func TestTwin(t *testing.T) {
	t.Log("hidden")
	fmt.Print("printed with no end")
}
"#;

/// A test file with one test.
pub fn file(package: &str, imports: &str, test: &str, body: &str) -> String {
    format!(
        "package {package}\n\nimport (\n\t\"testing\"\n\t{imports}\n)\n\nfunc {test}(t *testing.T) {{\n\t{body}\n}}\n"
    )
}

pub fn with_flags(project: &mut Project, flags: &str) {
    project.command.truncate(2);
    project.add_arguments(flags);
}

pub fn timeless(ran: &Ran) -> (String, i32) {
    (ran.stdout.replace(|character: char| character.is_ascii_digit(), ""), ran.code)
}

fn ids(project: &Project) -> Vec<String> {
    project.costs().into_keys().map(|id| id.replace("example.com/store/", "")).collect()
}

fn every_kind_of_test_is_listed_and_prints_as_it_does_bare(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &[]);
    project.write("kinds/kinds_test.go", KINDS);
    project.write("kinds/outer_test.go", &file("kinds_test", "", "TestTwin", "t.Skip()"));
    let quiet = file("kinds", "", "TestQuiet", "if testing.Verbose() { t.Fail() }");
    project.write("other/kinds/a_test.go", &format!("//go:build extra\n\n{quiet}"));
    project.write("unbuilt/a_test.go", &format!("//go:build never\n\n{quiet}"));
    with_flags(&mut project, "-tags extra ./... -count 2 -vet=off");
    let ran = project.run("").says("4 failed, 2 passed, 1 skipped");
    assert_eq!(timeless(&ran), timeless(&project.bare()));
    let own = ["Example", "FuzzSeeds", "TestParallel", "TestSkips", "TestTable", "TestTwin"];
    let own = own.map(|name| format!("kinds::{name}"));
    assert_eq!(ids(&project), [&own[..], &["other/kinds::TestQuiet".to_owned()]].concat());

    with_flags(&mut project, "-json -vet=off ./kinds");
    let events = |ran: Ran| {
        let lines = ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap());
        lines
            .map(|event: serde_json::Value| format!("{} {}", event["Action"], event["Test"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        events(project.run("").says("4 failed, 1 passed, 1 skipped")),
        events(project.bare())
    );
}

fn subtest_filters_hold_and_leave_the_change_pending(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &[("a", &[("a1", &[]), ("a2", &[])])]);
    let cases = "t.Run(\"easy\", func(*testing.T) { store.Price() })\n\t\
        t.Run(\"hard\", func(t *testing.T) { check(t, store.Price(), 101) })";
    project.replace("tests/a/a_test.go", "log(\"a2\")", &format!("log(\"a2\")\n\t{cases}"));
    project.learn();
    project.edit("shop", "101", "102");
    for filter in ["-run a1|a2/easy", "-skip a2/hard"] {
        project.command = kit.command();
        project.add_arguments(filter);
        let ran = project.run("--affected").passes().ran_only(&["a2"]);
        assert!(ran.stdout.contains("a2/easy") && !ran.stdout.contains("hard"), "{}", ran.stdout);
    }
    project.command = kit.command();
    project.run("--affected -x").fails().starts_with("a2");
}

fn gos_cache_serves_whole_passes_and_no_others(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &USUAL);
    with_flags(&mut project, "-vet=off -p=1 ./...");
    // go caches nothing that read a file of the last two seconds.
    let write_label = |text| {
        project.write("label.txt", text);
        let file = std::fs::File::open(project.root.join("label.txt")).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    };
    write_label("505");
    project.learn();
    project.run("").passes();
    let costs = project.costs();
    let ran = project.run("").passes().ran_only(&[]).says("5 passed, 1 skipped");
    assert_eq!((ran.stdout.matches("(cached)").count(), project.costs()), (2, costs));

    project.edit("shop", "101", "100 + 1");
    project.run("--affected").passes().ran_only(&["b3_price"]);
    assert!(project.run("").passes().ran().contains("b1_plain"));
    write_label("506");
    project.run("").fails().ran_only(&["a1_stock", "a2_label"]);
}

fn a_slow_package_goes_first_and_x_ends_the_others(kit: &'static dyn Kit) {
    let b: &[Test] = &[("b1_price", &[Sleep(600), Check("price")]), ("b2", &[])];
    let mut project = Project::learned(kit, &[("a", &[("a1", &[])]), ("b", b)]);
    project.edit("shop", "101", "102");
    let ran = project.run("-x").fails().says("2 left out by -x");
    assert!(ran.stdout.contains("got 102") && !ran.ran().contains("a1"), "{}", ran.stdout);

    project.replace("tests/a/a_test.go", "log(\"a1\")", "log(\"a1\")\n\ttime.Sleep(time.Hour)");
    project.add_arguments("-p=2");
    assert_eq!(project.run("-x --technique native").says("2 left out by -x").code, 1);
}

fn test_main_can_skip_its_tests_or_fail_them_all(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &[("a", &[("a1", &[]), ("a2", &[])])]);
    let main = "\nfunc TestMain(m *testing.M) {\n\t\
        if os.Getenv(\"OFFLINE\") == \"\" {\n\t\tos.Exit(m.Run() + store.Price() - 101)\n\t}\n}\n";
    project.write("tests/a/a_test.go", &(project.read("tests/a/a_test.go") + main));
    project.run("").passes().says("2 passed");
    project.edit("shop", "101", "102");
    for _ in 0..2 {
        project.run("--affected").fails().says("tests/a failed outside its tests");
    }
    project.set("OFFLINE", "1");
    project.run("").passes().says("2 skipped");
}

fn a_file_that_test_main_also_reads_reaches_every_test(kit: &'static dyn Kit) {
    let project = Project::new(kit, &[("a", &[("a1", &[Check("label")]), ("a2", &[NeedFlag])])]);
    let main = "\nfunc TestMain(m *testing.M) {\n\tflag = store.Label() == 505\n\tm.Run()\n}\n";
    project.write("tests/a/a_test.go", &(project.read("tests/a/a_test.go") + main));
    project.learn();
    project.write("label.txt", "505\n");
    project.run("--affected").says("2 failed");
}

fn output_that_looks_like_a_failure_leaves_no_test_out(kit: &'static dyn Kit) {
    let project = Project::new(kit, &[("a", &[("a1", &[])]), ("b", &[("b1", &[])])]);
    let quote = "fmt.Println(\"--- FAIL: Test_a1 (0.00s)\")";
    project.replace("tests/a/a_test.go", "log(\"a1\")", quote);
    project.run("-x").passes().ran_only(&["b1"]);
}

fn the_projects_own_coverage_and_exec_are_kept(kit: &'static dyn Kit) {
    let mut project =
        Project::new(kit, &[("a", &[("a1", &[Check("price")]), ("a2", &[Check("tax")])])]);
    project.replace(
        "tests/a/a_test.go",
        "log(\"a1\")",
        "check(t, os.Getenv(\"THROUGH\"), \"a b\")",
    );
    with_flags(&mut project, "-vet=off -coverpkg=. -coverprofile=cover.out ./tests/...");
    project.command.push("-exec=env 'THROUGH=a b'".into());
    let (bare, profile) = (project.bare().passes(), project.read("cover.out"));
    assert_eq!(timeless(&project.wrapped("record")), timeless(&bare));
    assert_eq!(project.read("cover.out"), profile);
    assert!(project.exported("units.csv").contains("shop.go,8,Price"));

    // The pass that confirms this failure ends before the second test.
    project.edit("shop", "101", "102");
    project.run("--technique T9").fails();
    assert_eq!(project.read("cover.out"), profile);
}

fn an_edit_to_a_test_file_reaches_the_tests_that_can_run_it(kit: &'static dyn Kit) {
    let a: &[Test] = &[("a1", &[]), ("a2", &[]), ("a3", &[])];
    let project = Project::new(kit, &[("a", a), ("b", &[("b1", &[])])]);
    let (own, more) = ("tests/a/a_test.go", "tests/a/more_test.go");
    let helper = "\nvar limit = 7\n\nfunc helper() int {\n\treturn 5\n}\n";
    project.write(more, &(file("a", "", "Test_a4", "log(\"a4\")") + helper));
    project.replace(own, "log(\"a2\")", "log(\"a2\")\n\thelper()");
    project.learn();
    project.replace(more, "return 5", "return 6");
    project.replace(own, "log(\"a3\")", "log(\"a3\") // Edited.");
    project.run("--affected").passes().ran_only(&["a2", "a3"]);
    project.replace(more, "limit = 7", "limit = 8");
    project.run("--affected").passes().ran_only(&["a1", "a2", "a3", "a4"]);
}

fn build_errors_vet_and_help_are_gos_own(kit: &'static dyn Kit) {
    let mut project =
        Project::learned(kit, &[("a", &[("a1", &[]), ("a2_price", &[Check("price")])])]);
    let same = |project: &Project, options: &str, message: &str| {
        let (bare, ran) = (project.bare().fails(), project.run(options));
        let count = |ran: &Ran| ran.stderr.matches(message).count();
        assert_eq!((ran.code, count(&ran)), (bare.code, 1), "{}", ran.stderr);
    };
    project.edit("shop", "101", "101 +* (");
    same(&project, "", "shop.go:9");
    project.edit("shop", "101 +* (", "101");
    // No test enters this function.
    project.edit("depot", "return count", "return count\n\treturn 0");
    with_flags(&mut project, "-vet=unreachable ./...");
    same(&project, "--affected", "unreachable code");
    project.add_arguments("-h");
    same(&project, "", "usage: go test");
}

fn a_race_fails_its_test_and_probes_are_none(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &[]);
    let body = "n, done := 0, make(chan int)\n\tgo func() { n++; done <- 0 }()\n\tn++\n\t<-done";
    project.write("a_test.go", &file("store", "", "TestRacy", body));
    with_flags(&mut project, "-race -vet=off");
    let ran = project.run("").fails().says("FAILED example.com/store::TestRacy");
    assert!(
        ran.stdout.contains("DATA RACE") && ran.stdout.contains("race detected"),
        "{}",
        ran.stdout
    );
    let body = "done := make(chan int)\n\tgo func() { done <- Price() }()\n\tPrice()\n\t<-done";
    project.write("a_test.go", &file("store", "", "TestShared", body));
    project.wrapped("record").passes().never_says("FAILED").says("coverage of 1 test");
}

fn a_background_job_heeds_ctrl_c_as_go_does(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &[]);
    let body = "if signal.Ignored(os.Interrupt) { t.Fail() }";
    project.write("a_test.go", &file("store", "\"os\"; \"os/signal\"", "TestHeeds", body));
    with_flags(&mut project, "-v -vet=off");
    let in_background = |words: &[String]| {
        project.execute(&[&["env".into(), "--ignore-signal=INT".into()], words].concat())
    };
    in_background(&project.words("run")).matches(&in_background(&project.command)).passes();
}
