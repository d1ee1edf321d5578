//! The patterns of `firstfail.toml`.

use wildmatch::WildMatch;

/// Patterns of test ids or of paths, in which `*` is any text and `?` any one character.
#[derive(Debug, Clone, Default)]
pub struct Patterns(Vec<(WildMatch, String)>);

impl Patterns {
    pub fn new(patterns: &[String]) -> Self {
        let plain = |pattern: &String| {
            pattern.trim_start_matches("./").trim_end_matches('/').replace("**/", "*")
        };
        Self(
            patterns.iter().map(plain).map(|pattern| (WildMatch::new(&pattern), pattern)).collect(),
        )
    }

    /// The first pattern that matches `name`, or names the folder, file or function that holds it.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|pattern| Self::is_match(pattern, name))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.position(name).is_some()
    }

    /// The patterns that match none of `names`.
    pub fn unmatched<'a>(
        &self,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> impl Iterator<Item = &str> {
        let unused = move |pattern: &&(WildMatch, String)| {
            !names.clone().any(|name| Self::is_match(pattern, name))
        };
        self.0.iter().filter(unused).map(|(_, text)| text.as_str())
    }

    fn is_match((pattern, text): &(WildMatch, String), name: &str) -> bool {
        pattern.matches(name)
            || name.strip_prefix(text).is_some_and(|rest| rest.starts_with(['/', ':', '[', ' ']))
    }
}

#[test]
fn a_pattern_also_matches_what_lies_within_it() {
    let patterns =
        Patterns::new(&["./tests/smoke/".into(), "a.py::test_b".into(), "*::test_db_*".into()]);
    let found = [
        "tests/smoke/x.py::t",
        "a.py::test_b[1]",
        "a.py::test_bc",
        "z.py::test_db_up",
        "tests/smokey.py::t",
    ];
    assert_eq!(found.map(|name| patterns.position(name)), [Some(0), Some(1), None, Some(2), None]);
}
