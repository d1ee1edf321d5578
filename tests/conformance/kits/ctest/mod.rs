//! CTest, on a project that CMake builds with coverage.

mod own;

use std::collections::BTreeMap;

use super::{Kit, Test, c};
use crate::project::Project;

pub struct CTest;

pub fn ctest() -> Option<&'static CTest> {
    c::has(&["cmake", "ctest", "make", "gcc", "gcov"]).then_some(&CTest)
}

crate::conforms!(ctest, except [
    // It needs `--build`, which `tests/trial` gives it.
    a_trial_finds_the_test_that_reveals_a_patch,
    // CTest builds nothing, and looks for its build folder where it is called.
    code_that_does_not_load_gets_the_runners_own_message,
    a_call_from_a_subfolder_sees_the_same_tests_and_changes,
    // Each test has its own process, whose exit code is its verdict.
    a_test_that_aborts_fails_and_finished_results_are_kept,
    a_test_that_exits_with_success_is_no_pass,
]);

/// Naming the compiler's kind spares CMake its slow trials of it.
const PROJECT: &str = r#"cmake_minimum_required(VERSION 4.4)
set(CMAKE_C_COMPILER_ID_RUN TRUE)
set(CMAKE_C_COMPILER_FORCED TRUE)
set(CMAKE_C_COMPILER_ID GNU)
set(CMAKE_C_COMPILER_VERSION 16)
set(CMAKE_C_STANDARD_COMPUTED_DEFAULT 23)
set(CMAKE_C_EXTENSIONS_COMPUTED_DEFAULT ON)
project(store C)
enable_testing()
add_executable(check src/check.c src/shop.c src/depot.c)
target_link_libraries(check pthread)
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_SOURCE_DIR}/tests" "tests/*/*")
function(add_group group)
  list(FILTER scripts INCLUDE REGEX "^${group}/")
  foreach(script IN LISTS scripts)
    add_test(NAME "${script}" COMMAND sh "${CMAKE_SOURCE_DIR}/tests/${script}"
             WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}")
    set_tests_properties("${script}" PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endfunction()
# Each group has its own CMakeLists.txt, unless a scenario has to set its tests' properties from here.
foreach(group a b c)
  if(EXISTS "${CMAKE_SOURCE_DIR}/more.cmake")
    add_group(${group})
  else()
    file(WRITE "${CMAKE_BINARY_DIR}/lists/${group}/CMakeLists.txt" "add_group(${group})")
    add_subdirectory("${CMAKE_BINARY_DIR}/lists/${group}" ${group})
  endif()
endforeach()
include("${CMAKE_SOURCE_DIR}/more.cmake" OPTIONAL)
"#;

impl Kit for CTest {
    fn project(&self) -> Vec<(String, String)> {
        [c::sources(), vec![("CMakeLists.txt".into(), PROJECT.into())]].concat()
    }

    fn group(&self, name: &str, tests: &[Test]) -> Vec<(String, String)> {
        c::scripts(name, tests)
    }

    fn build(&self, project: &Project) {
        let script = "cd \"$0\" && { test -d target || cmake -B target -DCMAKE_C_FLAGS=--coverage; } && find target -path '*/check.dir/*.gcda' -delete && make -s -C target";
        let words = ["sh", "-c", script, project.root.to_str().unwrap()].map(String::from);
        let output = project.prepare(&words).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    fn source(&self, module: &str) -> String {
        format!("src/{module}.c")
    }

    fn command(&self) -> Vec<String> {
        ["ctest", "--test-dir", "target", "--output-on-failure"].map(String::from).into()
    }

    fn filter(&self, word: &str) -> Vec<String> {
        vec!["-R".into(), word.into()]
    }

    fn environment(&self) -> Vec<(&'static str, &'static str)> {
        vec![("CTEST_PARALLEL_LEVEL", "1")]
    }

    fn id(&self, group: &str, name: &str) -> String {
        format!("{group}/{name}")
    }

    fn verdicts(&self, stdout: &str) -> BTreeMap<String, &'static str> {
        c::verdicts(stdout, |line| {
            line.split_once(" Test ")?.1.split_once(": ")?.1.split_once(" ...")
        })
    }

    fn records_as_it_runs(&self) -> bool {
        false
    }
}
