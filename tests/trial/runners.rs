//! Real runners, in projects that are tied to the folder that they were set up in.

use crate::project::{Project, outcomes};
use crate::{python, skip};

const PYTHONS: [&str; 1] = ["3.15"];
const SHOP: &str = "RATE = 3\n\n\ndef price():\n    return 101\n\n\ndef tax():\n    return RATE\n";
const TESTS: &str = "import os\nimport subprocess\nimport sys\n\nimport shop\n
def test_price():\n    open(os.environ['LOG'], 'a').write(f'{shop.price()}\\n')\n    assert shop.price() == 101\n
def test_price_in_child():\n    subprocess.check_call([sys.executable, '-c', 'import shop; assert shop.price() == 101'])\n
def test_tax():\n    assert shop.tax() == 3\n";
/// What setuptools and hatchling install for a package that a path cannot stand for.
const FINDER: &str = "import importlib.util, sys
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == 'shop':
            return importlib.util.spec_from_file_location(name, 'ROOT/src/shop/__init__.py')
sys.meta_path.append(Finder)
";

/// A project whose environment, in `folder`, has `shop` installed by the line `pth`.
fn python_project(folder: &str, pth: &str) -> Option<Project> {
    let programs = python::environment(&PYTHONS, "9.2.0", false)?;
    let project = Project::new(&[("src/shop/__init__.py", SHOP), ("tests/test_shop.py", TESTS)]);
    project.write("../finder.py", &FINDER.replace("ROOT", project.root.to_str().unwrap()));
    project.shell_out(&format!(
        "{programs}/python -m venv --without-pip {folder}; packages=$(echo {folder}/lib/*/site-packages)
         cp ../finder.py $packages; echo {programs}/../lib/*/site-packages > $packages/a.pth; echo {pth} > $packages/b.pth",
        programs = programs.display()
    ));
    project.patch("dear", "src/shop/__init__.py", "101", "111");
    Some(project)
}

#[test]
fn an_editable_install_imports_the_copy() {
    for (folder, pth) in
        [(".venv", "$PWD/src"), ("../venv", "$PWD/src"), ("../venv", "import finder")]
    {
        let Some(project) = python_project(folder, pth) else { return };
        let python = project.root.join(folder).join("bin/python");
        project.trial(&["--", python.to_str().unwrap(), "-m", "pytest", "-x"]);
        let failing = ["test_price", "test_price_in_child"]
            .map(|test| format!("dear tests/test_shop.py::{test}"));
        assert_eq!(project.rows("faults.csv", 2), failing);
        assert!(
            project
                .rows("units.csv", 4)
                .iter()
                .any(|row| row.ends_with("src/shop/__init__.py 5 price"))
        );
    }
}

#[test]
fn only_affected_tests_run_and_a_constants_users_are_part_of_the_change() {
    let Some(project) = python_project(".venv", "$PWD/src") else { return };
    project.patch("import", "src/shop/__init__.py", "= 3", "= three");
    project.patch("rate", "src/shop/__init__.py", "= 3", "= 4");
    project.patch("tax", "src/shop/__init__.py", "return RATE", "return 0");
    let arguments = ["--affected", "--", ".venv/bin/python", "-m", "pytest"];
    assert_eq!(
        outcomes(&project.trial(&arguments)),
        ["dear revealed", "import does-not-build", "rate revealed", "tax revealed"]
    );
    assert!(
        project.rows("changes.csv", 4).contains(&"rate src/shop/__init__.py 9 dependent".into())
    );
    // One more patch costs `test_price` only the closing run.
    let runs = project.read("../log").lines().count();
    project.patch("tax-again", "src/shop/__init__.py", "return RATE", "return 1");
    project.trial(&arguments);
    assert_eq!(project.read("../log").lines().count(), runs + 1);
}

#[test]
fn reverting_rust_keeps_the_tests_in_the_same_file() {
    let manifest = "[package]\nname = 'shop'\nedition = '2024'\n[lib]\ndoctest = false\n";
    let library = |price, tests| {
        format!(
            "pub fn price() -> u8 {{\n    {price}\n}}\n\n#[cfg(test)]\nmod tests {{\n    #[test]\n    fn other() {{}}\n{tests}}}\n"
        )
    };
    let project = Project::new(&[("Cargo.toml", manifest), ("src/lib.rs", &library(1, ""))]);
    project.commit("Start");
    project.write(
        "src/lib.rs",
        &library(
            101,
            "    #[test]\n    fn price() {\n        assert_eq!(super::price(), 101);\n    }\n",
        ),
    );
    project.commit("Fix the price");
    let result = project.trial(&["--revert", "1", "--", "cargo", "test", "--offline"]);
    let tests = result["patches"][0]["tests"].as_array().unwrap();
    assert!(tests.len() == 1 && tests[0].as_str().unwrap().ends_with("tests::price"), "{result}");
    assert!(project.rows("units.csv", 3).iter().any(|row| row.ends_with("src/lib.rs 2")));
}

#[test]
fn a_built_cmake_tree_is_rebuilt_in_the_copy_by_the_named_step() {
    let lists = "cmake_minimum_required(VERSION 4.4)\nproject(shop C)\nenable_testing()\nadd_executable(shop shop.c)\nadd_test(price shop)\nadd_test(stock shop stock)\n";
    let source = "int price(void) {\n  return 101;\n}\nint main(int count, char **words) {\n  return count == 1 && price() != 101;\n}\n";
    let project = Project::new(&[("CMakeLists.txt", lists), ("shop.c", source)]);
    if project.command("cmake").arg("--version").output().is_err() {
        return skip("cmake");
    }
    project.shell_out("cmake -B build -DCMAKE_C_FLAGS=--coverage; cmake --build build");
    project.patch("dear", "shop.c", "101", "111");
    let command = ["--", "ctest", "--test-dir", "build"];
    assert!(project.complaint(&command).contains("--build"));
    project.shell_out("test -z \"$(find . -name '*.gcda')\"");
    project.trial(&[&["--build", "cmake --build build"], &command[..]].concat());
    assert_eq!(project.rows("faults.csv", 2), ["dear price"]);
}
