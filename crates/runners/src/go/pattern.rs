//! The patterns of `-run` and `-skip`: alternatives, each with an expression for each level of
//! subtests.

use anyhow::{Context, Result};
use regex_lite::Regex;

#[derive(Default)]
pub struct Pattern(Vec<Alternative>);

struct Alternative {
    test: Regex,
    /// From the first slash on; empty if it is about whole tests.
    subtests: String,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self> {
        let alternative = |text: &str| {
            let test = split_outside_brackets(text, '/')[0];
            let regex = Regex::new(&test.replace(' ', "_"))
                .with_context(|| format!("cannot tell which tests `{test}` matches"))?;
            Ok(Alternative { test: regex, subtests: text[test.len()..].to_owned() })
        };
        let parts = if text.is_empty() { Vec::new() } else { split_outside_brackets(text, '|') };
        parts.into_iter().map(alternative).collect::<Result<_>>().map(Self)
    }

    /// As `-run`, whether it starts this test.
    pub fn runs(&self, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|alternative| alternative.test.is_match(name))
    }

    /// As `-skip`, whether it leaves out this test. Go asks only the first alternative that fits.
    pub fn skips(&self, name: &str) -> bool {
        let first = self.0.iter().find(|alternative| alternative.test.is_match(name));
        first.is_some_and(|alternative| alternative.subtests.is_empty())
    }

    pub fn picks_subtests(&self) -> bool {
        self.0.iter().any(|alternative| !alternative.subtests.is_empty())
    }

    /// A `-run` for only `names`, with the subtests that this one picks.
    pub fn narrowed(&self, names: &[&str]) -> String {
        let exactly = |names: &[&str]| format!("^(?:{})$", names.join("|"));
        if !self.picks_subtests() {
            return exactly(names);
        }
        let narrow = |Alternative { test, subtests }: &Alternative| {
            let own: Vec<&str> = names.iter().copied().filter(|name| test.is_match(name)).collect();
            exactly(&own) + subtests
        };
        self.0.iter().map(narrow).collect::<Vec<_>>().join("|")
    }
}

fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let (mut classes, mut groups, mut is_escaped) = (0u32, 0i32, false);
    let is_separator = |character: char| {
        match character {
            _ if std::mem::take(&mut is_escaped) => return false,
            '\\' => is_escaped = true,
            '[' => classes += 1,
            ']' => classes = classes.saturating_sub(1),
            '(' if classes == 0 => groups += 1,
            ')' if classes == 0 => groups -= 1,
            _ => {}
        }
        character == separator && classes == 0 && groups == 0
    };
    text.split(is_separator).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz;

    #[test]
    fn alternatives_keep_their_own_subtests() {
        let pattern = Pattern::new(r"^Test(A|B)$/x/y|[|/]|\||C").unwrap();
        let names = ["TestA", "TestAB", "TestC"];
        assert_eq!(names.map(|name| pattern.runs(name)), [true, false, true]);
        assert_eq!(names.map(|name| pattern.skips(name)), [false, false, true]);
        assert_eq!(
            pattern.narrowed(&["TestB", "TestC"]),
            "^(?:TestB)$/x/y|^(?:)$|^(?:)$|^(?:TestC)$"
        );
    }

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn any_pattern_is_narrowed_to_just_the_named_tests(
            text in fuzz::text(r"^Test(A|B)$/x y|[|/é]|\||C/(z)|Ü"),
            is_named in any::<[bool; 4]>(),
        ) {
            let Ok(pattern) = Pattern::new(&text) else { return Ok(()) };
            let all = ["TestA", "TestAB", "TestC", "TestÜ"];
            let is_wanted = |(name, is_named): &(&str, bool)| *is_named && pattern.runs(name);
            let names: Vec<&str> =
                all.into_iter().zip(is_named).filter(is_wanted).map(|it| it.0).collect();
            let narrowed = Pattern::new(&pattern.narrowed(&names)).unwrap();
            prop_assert_eq!(
                all.into_iter().filter(|name| narrowed.runs(name)).collect::<Vec<_>>(),
                names
            );
        }
    }
}
