//! The names that a test is placed by. They come from that test alone: stores differ between
//! shards, and so can the batches that a runner lists its tests in.

use firstfail_core::family;
use firstfail_formats::settings::Settings;
use firstfail_runners::ListedTest;

use crate::patterns::Patterns;

/// A test's group, function and id, in the order of a plan's lists; `None` where one does not count.
/// Only the last has its parameters, which can hold a clock or an address and so differ between shards.
pub type Names<'a> = [Option<&'a str>; 3];

/// Tests with a declared order go by its name alone, so that no plan can part them.
pub fn names<'a>(tests: &'a [ListedTest], settings: &'a Settings) -> Vec<Names<'a>> {
    let patterns = Patterns::new(&settings.keep_order);
    let pattern = |test: &ListedTest| Some(&*settings.keep_order[patterns.position(&test.id)?]);
    let names = |test: &'a ListedTest| match test.chain.as_deref().or_else(|| pattern(test)) {
        Some(order) => [Some(order), None, None],
        None => [group(test), Some(family(&test.id)), Some(&*test.id)],
    };
    tests.iter().map(names).collect()
}

/// Its container, or its module where one binary holds the tests of a whole crate.
fn group(test: &ListedTest) -> Option<&str> {
    let (container, function) = (family(&test.container), family(&test.id));
    let module = function.rsplit_once("::").map(|(module, _)| module);
    let module = module.filter(|module| test.file.is_none() && module.starts_with(container));
    (!container.is_empty()).then(|| module.unwrap_or(container))
}

#[test]
fn groups_are_files_or_else_modules() {
    let settings = Settings::default();
    for (id, container, has_file, group, function) in [
        ("a/[x]/t.py::C::t[1::b[2]]", "a/[x]/t.py", true, Some("a/[x]/t.py"), "a/[x]/t.py::C::t"),
        ("app/[id]/a.test.js", "app/[id]/a.test.js", true, Some("app/[id]/a.test.js"), ""),
        ("shop cart::tests::total", "shop", false, Some("shop cart::tests"), ""),
        ("shop::api cart::total", "shop::api", true, Some("shop::api"), ""),
        ("shop::doc/tests", "shop::doc/tests", false, Some("shop::doc/tests"), ""),
        ("alone[0x7f]", "alone[0x7f]", false, Some("alone"), "alone"),
        ("imported.py::t[1]", "", false, None, "imported.py::t"),
    ] {
        let (file, container) = (has_file.then(String::new), container.to_owned());
        let tests = [ListedTest { id: id.to_owned(), container, file, ..ListedTest::default() }];
        let function = if function.is_empty() { id } else { function };
        assert_eq!(names(&tests, &settings), [[group, Some(function), Some(id)]]);
    }
}
