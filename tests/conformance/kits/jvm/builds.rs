//! What the build tools add: modules, forks, wrappers, JaCoCo and up-to-date checks.

use std::fs;

use super::junit::{JUNIT_4, SUREFIRE_2};
use super::tools::ready;
use super::{GRADLE, Jvm, MAVEN};
use crate::kits::Kit;
use crate::kits::Step::*;
use crate::project::{Project, USUAL};

const JACOCO_PLUGIN: &str = "<plugins><plugin>
  <groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId><version>0.8.14</version>
  <configuration><append>false</append></configuration>
  <executions>
    <execution><id>agent</id><goals><goal>prepare-agent</goal></goals></execution>
    <execution><id>report</id><phase>test</phase><goals><goal>report</goal></goals></execution>
  </executions>
</plugin>";
const JACOCO_TASK: &str = "apply plugin: 'jacoco'
jacocoTestReport.reports { html.required = false; csv.required = true }
test {
    finalizedBy jacocoTestReport";

fn maven_with_jacoco() -> Option<&'static Jvm> {
    ready(&Jvm { variation: &[("<plugins>", JACOCO_PLUGIN)], ..MAVEN })
}

fn gradle_with_jacoco() -> Option<&'static Jvm> {
    ready(&Jvm { variation: &[("test {", JACOCO_TASK)], ..GRADLE })
}

crate::scenarios!(
    [maven_with_jacoco, gradle_with_jacoco]:
    the_projects_own_reports_survive_recording_and_confirming,
);

fn the_projects_own_reports_survive_recording_and_confirming(kit: &'static Jvm) {
    let project = Project::new(kit, &USUAL);
    let (coverage, results) = if kit.is_gradle {
        ("build/reports/jacoco/test/jacocoTestReport.csv", "build/test-results/test")
    } else {
        ("site/jacoco/jacoco.csv", "surefire-reports")
    };
    let take_coverage = || {
        let text = project.read(&format!("target/{coverage}"));
        fs::remove_file(project.root.join("target").join(coverage)).unwrap();
        text
    };
    project.bare().passes();
    let expected = take_coverage();
    assert!(expected.contains("store,Shop,") && !expected.contains("firstfail"), "{expected}");
    project.learn();
    assert_eq!(take_coverage(), expected);

    // Confirming runs only as far as the failure, and so would write a shorter report.
    project.edit("shop", "return RATE", "return RATE + 1");
    project.run("").fails().starts_with("b2_tax").says("checking");
    let report = format!("target/{results}/TEST-store.BTest.xml");
    assert_eq!(project.read(&report).matches("<testcase").count(), 3);
    let known = project.costs().len();
    project.ask(&["import", &report]);
    assert_eq!(project.costs().len(), known, "the report has other ids");
}

/// Splits the usual tests over two modules, each with its own copy of the code.
fn split_in_modules(project: &Project, second: &Jvm) {
    let root = project.root.clone();
    let in_module = |module: &str, kit: &Jvm, group: usize| {
        let files = kit.project().into_iter().chain(kit.group(USUAL[group].0, USUAL[group].1));
        for (path, text) in files.filter(|(path, _)| path != "settings.gradle") {
            let text = text.replace("<artifactId>store<", &format!("<artifactId>{module}<"));
            project.write(&format!("{module}/{path}"), &text);
        }
    };
    fs::remove_dir_all(root.join("src")).unwrap();
    in_module("first", if second.is_gradle { &GRADLE } else { &MAVEN }, 0);
    in_module("second", second, 1);
    if second.is_gradle {
        fs::remove_file(root.join("build.gradle")).unwrap();
        project.write("settings.gradle", "include 'first', 'second'");
    } else {
        let modules = "<packaging>pom</packaging>
            <modules><module>first</module><module>second</module></modules><properties>";
        project.replace("pom.xml", "<properties>", modules);
    }
}

fn mixed_maven() -> Option<&'static Jvm> {
    ready(&Jvm { is_junit4: true, variation: &[SUREFIRE_2, JUNIT_4], ..MAVEN })
}

fn gradle() -> Option<&'static Jvm> {
    super::gradle()
}

crate::scenarios!([mixed_maven, gradle]: modules_share_one_store_and_one_budget);

fn modules_share_one_store_and_one_budget(kit: &'static Jvm) {
    let mut project = Project::new(kit, &[]);
    split_in_modules(&project, kit);
    project.run("").passes().says("5 passed, 1 skipped").never_says("firstfail: warning");
    project.replace(&format!("second/{}", kit.source("shop")), "101", "100 + 1");
    project.run("--budget 1%").passes().ran_only(&["b3_price"]).says("5 left out by --budget");

    project.folder = project.root.join("second");
    project.replace(&format!("second/{}", kit.source("shop")), "return RATE", "return RATE + 0");
    project.run("--affected").passes().ran_only(&["b2_tax"]);
    assert_eq!(project.order().len(), 6);
}

#[test]
fn surefires_forks_each_follow_the_plan() {
    let Some(kit) = super::maven() else { return };
    let mut project = Project::new(kit, &USUAL);
    project.add_arguments("-DforkCount=2");
    project.run("").passes().says("5 passed, 1 skipped").never_says("firstfail: warning");
    project.edit("shop", "101", "100 + 1");
    project.run("--affected").passes().ran_only(&["b3_price"]).never_says("firstfail: warning");
}

#[test]
fn maven_through_a_wrapper_says_itself_that_code_does_not_compile() {
    let Some(kit) = super::maven() else { return };
    let mut project = Project::new(kit, &USUAL);
    project.write("mvnw", "exec mvn \"$@\"\n");
    project.command.splice(..1, ["sh", "mvnw"].map(String::from));
    project.edit("shop", "101", "101 +* (");
    let ran = project.run("").fails().never_says("firstfail");
    assert_eq!(ran.stdout.matches("COMPILATION ERROR").count(), 1, "{}", ran.stdout);
}

#[test]
fn gradle_takes_only_a_whole_run_for_up_to_date() {
    const CACHING: Jvm = Jvm { variation: &[("outputs.upToDateWhen { false }", "")], ..GRADLE };
    let Some(kit) = ready(&CACHING) else { return };
    let mut project = Project::new(kit, &[("a", &[("a1", &[]), ("a2", &[Check("price")])])]);
    project.add_arguments("--configuration-cache --build-cache");
    project.run("--shard 1000/1000").passes().ran_only(&[]);
    project.run("").passes().ran_only(&["a1", "a2"]).says("recorded");
    project.run("").passes().ran_only(&[]).never_says("firstfail");
}
