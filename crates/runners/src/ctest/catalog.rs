//! CTest's own list of tests, and the order that their dependencies allow.

use std::path::Path;

use anyhow::{Context, Result};
use firstfail_core::{TestIndex, make_set};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;

use super::arguments::Arguments;
use crate::words::Words;
use crate::{Footprint, ListedTest, TestCommand};

/// CTest sets properties by name, so tests of one name count as one.
#[derive(Default, Clone)]
pub struct Test {
    pub name: String,
    pub namesakes: usize,
    pub cost: f64,
    command: Vec<String>,
    /// The `CMakeLists.txt` that added it.
    origin: Option<String>,
    /// Among them the set-up of its fixtures, and for a clean-up, the fixture's users.
    depends: Vec<String>,
    requires: Vec<String>,
    sets_up: Vec<String>,
    cleans_up: Vec<String>,
}

#[derive(Default)]
pub struct Catalog {
    /// In the order of a serial run.
    pub tests: Vec<Test>,
    /// The names in the order of their definition.
    pub numbered: Vec<String>,
    positions: FxHashMap<String, TestIndex>,
}

#[derive(Deserialize)]
struct Shown {
    tests: Vec<ShownTest>,
    #[serde(default, rename = "backtraceGraph")]
    backtraces: Backtraces,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Backtraces {
    files: Vec<String>,
    nodes: Vec<Call>,
}

#[derive(Deserialize)]
struct Call {
    file: usize,
    parent: Option<usize>,
}

impl Backtraces {
    fn outermost_file(&self, call: Option<usize>) -> Option<String> {
        let calls =
            std::iter::successors(self.nodes.get(call?), |call| self.nodes.get(call.parent?));
        self.files.get(calls.take(self.nodes.len()).last()?.file).cloned()
    }
}

#[derive(Deserialize)]
struct ShownTest {
    name: String,
    backtrace: Option<usize>,
    #[serde(default)]
    command: Vec<String>,
    #[serde(default)]
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: Value,
}

impl Catalog {
    pub fn list(arguments: &Arguments, words: &Words) -> Result<Self> {
        let words = words.clone().with(["--show-only=json-v1"]);
        let output = arguments.call(&words).output().context("cannot start ctest")?;
        Self::read(&String::from_utf8_lossy(&output.stdout)).context("CTest cannot list the tests")
    }

    pub fn read(output: &str) -> Result<Self> {
        // Scripts that discover tests may print before the list.
        let shown: Shown = serde_json::from_str(&output[output.rfind("\n{").unwrap_or(0)..])?;
        let mut defined = Self::default();
        shown.tests.into_iter().for_each(|test| defined.add(test, &shown.backtraces));

        let mut by_cost: Vec<TestIndex> = (0..defined.tests.len() as TestIndex).collect();
        by_cost.sort_by(|&a, &b| defined.test(b).cost.total_cmp(&defined.test(a).cost));
        let order = defined.after_dependencies(&by_cost, vec![true; by_cost.len()]);
        let tests: Vec<Test> = order.iter().map(|&test| defined.test(test).clone()).collect();
        let positions = tests.iter().map(|test| test.name.clone()).zip(0..).collect();
        Ok(Self { tests, positions, numbered: defined.numbered })
    }

    fn add(&mut self, shown: ShownTest, backtraces: &Backtraces) {
        let ShownTest { name, backtrace, command, properties } = shown;
        let origin = backtraces.outermost_file(backtrace);
        self.numbered.push(name.clone());
        let position = *self.positions.entry(name).or_insert_with_key(|name| {
            self.tests.push(Test { name: name.clone(), command, origin, ..Test::default() });
            self.tests.len() as TestIndex - 1
        });
        let test = &mut self.tests[position as usize];
        test.namesakes += 1;
        for Property { name, value } in properties {
            let list = match &*name {
                "DEPENDS" => &mut test.depends,
                "FIXTURES_REQUIRED" => &mut test.requires,
                "FIXTURES_SETUP" => &mut test.sets_up,
                "FIXTURES_CLEANUP" => &mut test.cleans_up,
                "COST" => {
                    test.cost = value.as_f64().unwrap_or_default();
                    continue;
                }
                _ => continue,
            };
            list.extend(Vec::<String>::deserialize(value).unwrap_or_default());
        }
    }

    fn test(&self, test: TestIndex) -> &Test {
        &self.tests[test as usize]
    }

    pub fn name(&self, test: TestIndex) -> &str {
        &self.test(test).name
    }

    pub fn position(&self, name: &str) -> Option<TestIndex> {
        self.positions.get(name).copied()
    }

    pub fn has_dependencies(&self) -> bool {
        self.tests.iter().any(|test| !test.depends.is_empty())
    }

    fn dependencies(&self, test: TestIndex) -> Vec<TestIndex> {
        let mut tests: Vec<TestIndex> =
            self.test(test).depends.iter().filter_map(|name| self.position(name)).collect();
        tests.sort_unstable();
        tests
    }

    /// A clean-up follows its fixture's users, and needs none of them.
    fn needs(&self, test: TestIndex) -> impl Iterator<Item = TestIndex> {
        let cleaned = &self.test(test).cleans_up;
        let is_user = |other| self.test(other).requires.iter().any(|name| cleaned.contains(name));
        self.dependencies(test).into_iter().filter(move |&other| !is_user(other))
    }

    /// A test uses what those that it needs have made, so their lines count for it too. The
    /// footprints are in the order of a run.
    pub fn pass_on(&self, footprints: &mut [(TestIndex, Footprint)]) {
        let places: FxHashMap<TestIndex, usize> =
            footprints.iter().map(|(test, _)| *test).zip(0..).collect();
        for place in 0..footprints.len() {
            for needed in self.needs(footprints[place].0).filter_map(|test| places.get(&test)) {
                for (path, lines) in footprints[*needed].1.lines.clone() {
                    let own = footprints[place].1.lines.entry(path).or_default();
                    own.extend(lines);
                    make_set(own);
                }
            }
        }
    }

    /// `order` with the tests that it depends on and its fixtures' clean-ups, as CTest can run them.
    pub fn complete(&self, order: &[TestIndex]) -> Vec<TestIndex> {
        let mut clean_ups: FxHashMap<&String, Vec<TestIndex>> = FxHashMap::default();
        for (position, test) in (0..).zip(&self.tests) {
            test.cleans_up
                .iter()
                .for_each(|name| clean_ups.entry(name).or_default().push(position));
        }
        let mut is_selected = vec![false; self.tests.len()];
        let mut waiting = order.to_vec();
        while let Some(position) = waiting.pop() {
            if std::mem::replace(&mut is_selected[position as usize], true) {
                continue;
            }
            let test = self.test(position);
            let fixtures = test.requires.iter().chain(&test.sets_up);
            waiting.extend(fixtures.filter_map(|name| clean_ups.remove(name)).flatten());
            waiting.extend(self.needs(position));
        }
        let all: Vec<TestIndex> =
            order.iter().copied().chain(0..self.tests.len() as TestIndex).collect();
        self.after_dependencies(&all, is_selected)
    }

    /// The pending tests in `order`, each after those that it depends on.
    fn after_dependencies(&self, order: &[TestIndex], mut is_pending: Vec<bool>) -> Vec<TestIndex> {
        let mut placed = Vec::new();
        let mut stack: Vec<_> = order.iter().rev().map(|&test| (test, false)).collect();
        while let Some((test, is_ready)) = stack.pop() {
            if is_ready {
                placed.push(test);
            } else if std::mem::take(&mut is_pending[test as usize]) {
                stack.push((test, true));
                stack.extend(self.dependencies(test).into_iter().rev().map(|test| (test, false)));
            }
        }
        placed
    }

    /// The clean-ups in `order` that did not start, though their fixtures were set up or used.
    pub fn owed_clean_ups(
        &self,
        order: &[TestIndex],
        started: &FxHashSet<TestIndex>,
    ) -> Vec<TestIndex> {
        let fixtures =
            |&test: &TestIndex| self.test(test).requires.iter().chain(&self.test(test).sets_up);
        let used: FxHashSet<&String> = started.iter().flat_map(fixtures).collect();
        let is_owed = |test: &TestIndex| {
            !started.contains(test)
                && self.test(*test).cleans_up.iter().any(|name| used.contains(name))
        };
        order.iter().copied().filter(is_owed).collect()
    }
}

impl Test {
    /// Its own file is the script of the project's that its command names, if any.
    pub fn listed(&self, command: &TestCommand, build: &Path) -> ListedTest {
        let is_script =
            |path: &&Path| path.is_absolute() && !path.starts_with(build) && path.is_file();
        let mut scripts = self.command.iter().map(Path::new).filter(is_script);
        ListedTest {
            id: self.name.clone(),
            container: self.name.clone(),
            file: scripts.find_map(|path| command.relative(path)),
            origin: self.origin.clone(),
            is_isolated: true,
            ..ListedTest::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;
    use crate::fuzz;

    const SAMPLE: &str = r#"Found 4 tests
{"backtraceGraph":{"files":["a","b"],"nodes":[{"file":0},{"file":1,"parent":0}]},"tests":[
 {"name":"t0","backtrace":1,"properties":[{"name":"DEPENDS","value":["t1","t2"]},{"name":"FIXTURES_REQUIRED","value":["é"]}]},
 {"name":"t1","properties":[{"name":"COST","value":2.5},{"name":"FIXTURES_SETUP","value":["é"]}]},
 {"name":"t2","command":["sh"],"properties":[{"name":"DEPENDS","value":["t4"]}]},
 {"name":"t3","properties":[{"name":"DEPENDS","value":["t0"]},{"name":"FIXTURES_CLEANUP","value":["é"]}]}]}"#;

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn any_list_has_each_test_once_and_completes_an_order(
            text in fuzz::text(SAMPLE),
            first: Index,
        ) {
            let Ok(catalog) = Catalog::read(&text) else { return Ok(()) };
            prop_assert_eq!(
                catalog.tests.iter().map(|it| it.namesakes).sum::<usize>(),
                catalog.numbered.len()
            );
            prop_assume!(!catalog.tests.is_empty());
            let first = first.index(catalog.tests.len()) as TestIndex;
            let order = catalog.complete(&[first]);
            prop_assert!(
                order.contains(&first) && FxHashSet::from_iter(&order).len() == order.len()
            );
            prop_assert!(
                order.iter().flat_map(|&test| catalog.needs(test)).all(|it| order.contains(&it))
            );
        }
    }
}
