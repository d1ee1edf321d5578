//! The project's nextest settings, and a copy of them that also holds ours.
//!
//! A tool's own file would not do: the project's priorities and report path prevail over it.

use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempDir;
use toml::{Table, Value};

use super::line::{FAIL_FAST, Line, NO_FAIL_FAST, PROFILE, THREADS};
use crate::words::Words;

const DEFAULT: &str = "default";

/// What is in force for one command.
pub struct Config {
    pub profile: String,
    /// The project's file and then those of tools; the earlier prevails.
    files: Vec<Table>,
}

/// An override of the project's that gives tests a priority.
pub struct Priority<'a> {
    pub level: i64,
    pub filter: &'a str,
    pub platform: Option<&'a Value>,
}

/// When nextest gives up a run.
#[derive(Clone, Copy)]
pub struct MaxFail {
    pub count: usize,
    /// It then ends the running tests, and calls them failed.
    pub is_immediate: bool,
}

impl Config {
    pub fn read(line: &Line, workspace: &Path) -> Result<Self> {
        let read = |path: &Path| -> Result<Table> {
            let text = if path.exists() { fs::read_to_string(path)? } else { String::new() };
            text.parse().with_context(|| format!("cannot read {}", path.display()))
        };
        let own = line.value(&["--config-file"], None).map(|path| line.command.folder.join(path));
        let mut files = vec![read(&own.unwrap_or(workspace.join(".config/nextest.toml")))?];
        for tool in line.arguments.own.values("--tool-config-file") {
            files.push(read(tool.split_once(':').map_or("", |(_, path)| path).as_ref())?);
        }
        let profile = line.value(&PROFILE, Some("NEXTEST_PROFILE")).unwrap_or(DEFAULT.to_owned());
        Ok(Self { profile, files })
    }

    fn values<'a>(&'a self, profile: &'a str, key: &'a str) -> impl Iterator<Item = &'a Value> {
        self.files.iter().filter_map(move |file| file.get("profile")?.get(profile)?.get(key))
    }

    /// By now nextest has refused any circle of profiles.
    fn inherited<'a>(&'a self, key: &'a str) -> Option<&'a Value> {
        let parent = |&profile: &&'a str| {
            let named = self.values(profile, "inherits").next().and_then(Value::as_str);
            (profile != DEFAULT).then(|| named.unwrap_or(DEFAULT))
        };
        std::iter::successors(Some(self.profile.as_str()), parent)
            .find_map(|profile| self.values(profile, key).next())
    }

    pub fn threads(&self, line: &Line) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let asked = match line.value(&THREADS, Some("NEXTEST_TEST_THREADS")) {
            _ if line.shows_output() => Some(1),
            Some(count) => count.parse().ok(),
            None => self.inherited("test-threads").and_then(Value::as_integer),
        };
        match asked {
            Some(count @ 1..) => count as usize,
            Some(spared) => cores.saturating_sub(spared.unsigned_abs() as usize).max(1),
            None => cores,
        }
    }

    /// `None` if it runs every test, whatever fails.
    pub fn max_fail(&self, line: &Line) -> Option<MaxFail> {
        let first = MaxFail { count: 1, is_immediate: false };
        if let Some(value) = line.value(&["--max-fail"], None) {
            let (count, mode) = value.split_once(':').unwrap_or((&value, ""));
            return Some(MaxFail { count: count.parse().ok()?, is_immediate: mode == "immediate" });
        }
        match self.inherited("fail-fast") {
            _ if line.arguments.own.has(&NO_FAIL_FAST) => None,
            _ if line.arguments.own.has(&FAIL_FAST) => Some(first),
            Some(Value::Table(table)) => Some(MaxFail {
                count: table.get("max-fail")?.as_integer()? as usize,
                is_immediate: table.get("terminate").and_then(Value::as_str) == Some("immediate"),
            }),
            value => value.and_then(Value::as_bool).unwrap_or(true).then_some(first),
        }
    }

    /// The first that fits a test prevails. Overrides come from the default profile, and no other
    /// parent.
    pub fn priorities(&self) -> Vec<Priority<'_>> {
        let profiles = [&self.profile, DEFAULT];
        let profiles = &profiles[..if self.profile == DEFAULT { 1 } else { 2 }];
        let lists = profiles.iter().flat_map(|profile| self.values(profile, "overrides"));
        let overrides = lists.filter_map(Value::as_array).flatten();
        overrides
            .filter_map(|entry| {
                Some(Priority {
                    level: entry.get("priority")?.as_integer()?,
                    filter: entry.get("filter").and_then(Value::as_str).unwrap_or("all()"),
                    platform: entry.get("platform"),
                })
            })
            .collect()
    }

    /// Points `own` to a copy in `scratch`, in which `overrides` come before all others.
    pub fn amend(
        &self,
        own: &Words,
        overrides: Vec<Table>,
        withholds_report: bool,
        scratch: &TempDir,
    ) -> Result<Words> {
        let mut copy = self.files[0].clone();
        let profile = subtable(subtable(&mut copy, "profile")?, &self.profile)?;
        let others = profile.get("overrides").and_then(Value::as_array).cloned();
        let all = overrides.into_iter().map(Value::Table).chain(others.unwrap_or_default());
        profile.insert("overrides".into(), Value::Array(all.collect()));
        if withholds_report {
            let path = scratch.path().join("junit.xml");
            subtable(profile, "junit")?.insert("path".into(), (*path.to_string_lossy()).into());
        }
        let path = scratch.path().join("nextest.toml");
        fs::write(&path, toml::to_string(&copy)?)?;
        Ok(own.without(&[], &["--config-file"]).with(["--config-file".as_ref(), path.as_os_str()]))
    }
}

/// An override that leaves out all but `filter`'s tests, on `platform` or on any.
pub fn default_filter(filter: &str, platform: Option<&Value>) -> Table {
    let platform = platform.cloned().unwrap_or("cfg(all())".into());
    Table::from_iter([("platform".into(), platform), ("default-filter".into(), filter.into())])
}

pub fn priority(filter: &str, level: i64) -> Table {
    Table::from_iter([("filter".into(), filter.into()), ("priority".into(), level.into())])
}

fn subtable<'a>(table: &'a mut Table, key: &str) -> Result<&'a mut Table> {
    let entry = table.entry(key).or_insert(Table::new().into());
    entry.as_table_mut().with_context(|| format!("`{key}` in nextest's settings is not a table"))
}
