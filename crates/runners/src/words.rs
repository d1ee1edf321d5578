//! Reading and rewriting the options of a command line.

use std::ffi::OsString;

/// Words, some of which are options with values.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Words(pub Vec<OsString>);

impl Words {
    pub fn has(&self, flags: &[&str]) -> bool {
        self.0.iter().any(|word| flags.iter().any(|flag| word == flag))
    }

    /// The values of `--option VALUE` and `--option=VALUE`.
    pub fn values(&self, option: &str) -> Vec<String> {
        let words: Vec<_> = self.0.iter().map(|word| word.to_string_lossy()).collect();
        let value =
            |(position, word): (usize, &std::borrow::Cow<str>)| match word.strip_prefix(option)? {
                "" => words.get(position + 1).map(|value| value.to_string()),
                rest => rest.strip_prefix('=').map(str::to_owned),
            };
        words.iter().enumerate().filter_map(value).collect()
    }

    /// Without these flags, nor these options and their values.
    pub fn without(&self, flags: &[&str], options: &[&str]) -> Self {
        let mut kept = Vec::new();
        let mut words = self.0.iter();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            if options.contains(&&*text) {
                words.next();
            } else if !flags.contains(&&*text)
                && !text.split_once('=').is_some_and(|(name, _)| options.contains(&name))
            {
                kept.push(word.clone());
            }
        }
        Self(kept)
    }

    pub fn with(mut self, more: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.0.extend(more.into_iter().map(Into::into));
        self
    }
}
