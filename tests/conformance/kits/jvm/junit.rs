//! The versions of JUnit and Surefire, and what test classes can declare.

use super::tools::ready;
use super::{GRADLE, Jvm, MAVEN};
use crate::kits::Step::*;
use crate::kits::{Kit, Test};
use crate::project::{Project, USUAL};

pub const JUPITER: &str =
    "<groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>6.1.3";
pub const JUNIT_4: (&str, &str) =
    (JUPITER, "<groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2");
pub const SUREFIRE_2: (&str, &str) = ("3.7.0", "2.22.2");
const SUREFIRE_3_5: (&str, &str) = ("3.7.0", "3.5.4");

fn surefire_2_junit_4() -> Option<&'static Jvm> {
    ready(&Jvm { is_junit4: true, variation: &[SUREFIRE_2, JUNIT_4], ..MAVEN })
}

fn surefire_2_junit_5() -> Option<&'static Jvm> {
    ready(&Jvm { variation: &[SUREFIRE_2, ("6.1.3", "5.5.2")], ..MAVEN })
}

/// This Surefire runs JUnit 4 through the vintage engine.
fn surefire_3_junit_4() -> Option<&'static Jvm> {
    ready(&Jvm { is_junit4: true, variation: &[JUNIT_4], ..MAVEN })
}

fn surefire_3_junit_5() -> Option<&'static Jvm> {
    ready(&Jvm { variation: &[SUREFIRE_3_5, ("6.1.3", "5.14.2")], ..MAVEN })
}

fn gradle_junit_4() -> Option<&'static Jvm> {
    const VARIATION: &[(&str, &str)] = &[
        ("org.junit.jupiter:junit-jupiter:6.1.3", "junit:junit:4.13.2"),
        ("testRuntimeOnly", "// testRuntimeOnly"),
        ("useJUnitPlatform", "useJUnit"),
    ];
    ready(&Jvm { is_junit4: true, variation: VARIATION, ..GRADLE })
}

crate::scenarios!(
    [surefire_2_junit_4, surefire_2_junit_5, surefire_3_junit_4, surefire_3_junit_5, gradle_junit_4]:
    tests_are_recorded_ordered_stopped_and_left_out,
);

fn tests_are_recorded_ordered_stopped_and_left_out(kit: &'static Jvm) {
    let project = Project::new(kit, &USUAL);
    project.run("").passes().says("5 passed, 1 skipped").never_says("firstfail: warning");
    project.edit("shop", "101", "102");
    let ran = project.run("-x").fails().says(&format!("FAILED {}", kit.id("b", "b3_price")));
    let ran = ran.starts_with("b3_price").says("5 left out by -x");
    assert_eq!(ran.verdicts, [("b3_price".to_owned(), "fail")].into(), "{}", ran.stdout);
    project.run("--shard 1000/1000").passes().ran_only(&[]);
}

#[test]
fn junit_4_keeps_filters_fixed_orders_and_other_runners() {
    let Some(kit) = surefire_2_junit_4() else { return };
    let mut project = Project::new(kit, &USUAL[..1]);
    let fixed = [("b1", &[SetFlag][..]), ("b2", &[NeedFlag, Check("price")]), ("b3", &[])];
    let order = "@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)";
    let cases = "  @org.junit.runners.Parameterized.Parameter public int number;
  @org.junit.runners.Parameterized.Parameters
  public static Object[] numbers() { return new Object[] {1, 2}; }\n";
    let runner = "@org.junit.runner.RunWith(org.junit.runners.Parameterized.class)";
    for (path, text) in [
        kit.class("b", order, &fixed.map(|test| kit.method(&test)).concat()),
        kit.class("c", runner, &(cases.to_owned() + &kit.method(&("c1", &[Check("tax")])))),
    ] {
        project.write(&path, &text);
    }
    project.run("").passes().says("6 passed, 1 skipped");
    assert!(project.costs().contains_key("store.CTest"));
    project.edit("shop", "101", "100 + 1");
    assert_eq!(project.run("--affected").passes().started, ["b1", "b2"]);
    kit.narrow(&mut project, "stock");
    project.run("").passes().ran_only(&["a1_stock"]).says(": 1 passed").never_says("left out");
    assert_eq!(project.costs().len(), 7);
}

#[test]
fn jupiter_keeps_declared_orders_and_moves_nested_and_parameterized_tests() {
    let Some(kit) = super::maven() else { return };
    let project = Project::new(kit, &USUAL[..1]);
    let nested = r#"  @Nested
  class Inner {
    @org.junit.jupiter.params.ParameterizedTest
    @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2})
    void b2(int number) throws Exception {
      log("b2");
      check(101, Shop.price());
    }
  }
"#;
    let ordered = [("c1", &[SetFlag][..]), ("c2", &[NeedFlag, Check("tax")])];
    for (path, text) in [
        kit.class("b", "", &(kit.method(&("b1", &[])) + nested)),
        kit.class(
            "c",
            "@TestMethodOrder(MethodOrderer.MethodName.class)",
            &ordered.map(|test| kit.method(&test)).concat(),
        ),
    ] {
        project.write(&path, &text);
    }
    project.learn();
    project.edit("shop", "return RATE", "return RATE + 0");
    project.edit("shop", "101", "100 + 1");
    let ran = project.run("").passes().never_says("FAILED").never_says("firstfail: warning");
    let started = ran.started.join(" ");
    assert!(["b2 b2 b1 c1 c2", "c1 c2 b2 b2 b1"].contains(&&started[..14]), "{started}");
    assert!(project.costs().contains_key("store.BTest$Inner::b2(int)"));
}

#[test]
#[ignore = "JVMs are slow to start"]
fn parallel_tests_in_a_named_module_keep_their_coverage() {
    let Some(kit) = super::maven() else { return };
    let mut project = Project::new(kit, &USUAL);
    project.write("src/main/java/module-info.java", "module store {}\n");
    project.add_arguments("-Djunit.jupiter.execution.parallel.enabled=true");
    project.add_arguments("-Djunit.jupiter.execution.parallel.mode.default=concurrent");
    project.run("").passes().says("5 passed, 1 skipped").never_says("firstfail: warning");
    assert!(project.exported("units.csv").contains("Shop.price"));
    project.edit("shop", "101", "100 + 1");
    // Tests that happened to run alongside are selected too.
    let ran = project.run("--affected").passes().never_says("may affect any test");
    assert!(ran.ran().contains("b3_price"), "{:?}", ran.started);
}

#[test]
fn threads_are_followed_and_a_child_process_counts_for_any_change() {
    let Some(kit) = super::maven() else { return };
    let tests = [
        ("a1_plain", &[][..]),
        ("a2_thread", &[CheckInThread("price")]),
        ("a3_child", &[CheckStockInChild]),
    ];
    let project = Project::learned(kit, &[("a", &tests)]);
    project.edit("shop", "101", "100 + 1");
    project.run("--affected").passes().ran_only(&["a2_thread", "a3_child"]);
}

#[test]
fn a_class_set_up_counts_for_all_its_tests_and_fails_them() {
    let Some(kit) = super::maven() else { return };
    let project = Project::new(kit, &USUAL[..1]);
    let set_up = "  @BeforeAll
  static void open() throws Exception {
    check(101, Shop.price());
  }\n";
    let body = set_up.to_owned() + &kit.method(&("b1", &[])) + &kit.method(&("b2", &[]));
    let (path, text) = kit.class("b", "", &body);
    project.write(&path, &text);
    project.learn();
    project.edit("shop", "101", "102");
    let failed = |name| format!("FAILED {}", kit.id("b", name));
    project.run("--affected").fails().says(&failed("b1")).says(&failed("b2")).says("2 failed");
}

#[test]
fn a_test_that_passes_on_surefires_retry_is_flaky_and_stops_nothing() {
    let Some(kit) = super::maven() else { return };
    let mut project = Project::new(kit, &[("a", &[("a1", &[FailOnce]), ("a2", &[])])]);
    project.add_arguments("-Dsurefire.rerunFailingTestsCount=1");
    let ran = project.run("-x").passes().never_says("FAILED");
    assert_eq!(ran.started, ["a1", "a2", "a1"]);
    assert_eq!(project.history("a", "a1"), ["flaky"]);
}

/// Its `a1` runs out of stack in the first run only, as a deep recursion with probes can.
fn overflowing(kit: &'static Jvm, others: &[Test]) -> Project {
    let project = Project::new(kit, &[("b", others)]);
    let (path, text) =
        kit.class("a", "", "  @Test public void a1() throws Exception { overflowOnce(); }\n");
    project.write(&path, &text);
    project
}

#[test]
fn an_overflow_under_probes_is_forgiven_though_it_does_not_recur() {
    let Some(kit) = gradle_junit_4() else { return };
    let ran = overflowing(kit, &[("b1", &[])]).run("").passes();
    ran.says(&format!("left uninstrumented from now on: {}", kit.id("a", "a1")));
}

#[test]
fn any_other_failure_that_does_not_recur_stays_red() {
    let Some(kit) = super::maven() else { return };
    let ran = overflowing(kit, &[("b1", &[FailOnce])]).run("").fails();
    ran.says(&format!("flaky: {}", kit.id("b", "b1")))
        .says(&format!("left uninstrumented from now on: {}", kit.id("a", "a1")));
}

const TESTNG: (&str, &str) =
    (JUPITER, "<groupId>org.testng</groupId><artifactId>testng</artifactId><version>7.10.2");

/// Later releases of Surefire run it as an engine.
fn testng_provider() -> Option<&'static Jvm> {
    ready(&Jvm { variation: &[SUREFIRE_3_5, TESTNG], ..MAVEN })
}

fn testng_engine() -> Option<&'static Jvm> {
    ready(&Jvm { variation: &[TESTNG], ..MAVEN })
}

crate::scenarios!([testng_provider, testng_engine]: testng_runs_natively_after_one_warning,);

fn testng_runs_natively_after_one_warning(kit: &'static Jvm) {
    let project = Project::new(kit, &USUAL[1..]);
    let path = "src/test/java/store/BTest.java";
    project.replace(path, "org.junit.jupiter.api", "org.testng.annotations");
    project.edit("shop", "101", "102");
    // An engine is known only once classes have probes, so its failure is then confirmed.
    let (warning, runs) = if kit.variation.contains(&SUREFIRE_3_5) {
        ("TestNG cannot be controlled", 1)
    } else {
        ("the engine `testng` cannot be controlled", 2)
    };
    let ran = project.run("-x").fails().says(warning);
    assert_eq!(ran.started, ["b1_plain", "b2_tax", "b3_price"].repeat(runs));
    assert_eq!(ran.our_lines().len(), 1, "{}", ran.stderr);
}
