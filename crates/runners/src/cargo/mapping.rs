//! From LLVM's raw profiles to lines, with no LLVM tools.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use llvm_profparser::coverage::coverage_mapping::read_object_file;
use llvm_profparser::instrumentation_profile::types::InstrumentationProfile;
use llvm_profparser::{Counter, CounterType, ExprKind, FunctionRecordV3};
use rustc_hash::FxHashMap;

use super::symbol::function_name;
use crate::Outline;

/// The counted regions of the project's functions in some binaries.
#[derive(Default)]
pub struct Mapping {
    /// By the hashes of a function's name and of its structure, which profiles also carry.
    functions: FxHashMap<(u64, u64), Function>,
}

struct Function {
    record: FunctionRecordV3,
    name: String,
    /// The project's path for each of the record's file numbers.
    files: std::sync::Arc<[Option<String>]>,
}

impl Mapping {
    /// Adds the functions of `binary`. `locate` gives the project's path for a source file.
    pub fn add(
        &mut self,
        binary: &Path,
        version: u64,
        locate: impl Fn(&PathBuf) -> Option<String>,
    ) -> Result<()> {
        // The parser panics at formats that it does not know.
        let info = std::panic::catch_unwind(|| read_object_file(binary, version))
            .map_err(|_| anyhow!("unknown coverage format"))??;
        let lists = info
            .cov_map
            .keys()
            .map(|&list| (list, info.get_files_from_id(list).iter().map(&locate).collect()));
        let lists: FxHashMap<u64, std::sync::Arc<[Option<String>]>> = lists.collect();
        for record in info.cov_fun {
            let Some(files) = lists.get(&record.header.filenames_ref).cloned() else { continue };
            let name = info
                .prof_names
                .get(&record.header.name_hash)
                .map_or_else(|| "(unnamed)".into(), |symbol| function_name(symbol));
            self.functions.insert(
                (record.header.name_hash, record.header.fn_hash),
                Function { record, name, files },
            );
        }
        Ok(())
    }

    /// Adds the lines that `profile` counted.
    pub fn add_lines(
        &self,
        profile: &InstrumentationProfile,
        lines: &mut BTreeMap<String, Vec<u32>>,
    ) {
        for counted in
            profile.records().iter().filter(|record| record.counts().iter().any(|&count| count > 0))
        {
            let Some(function) =
                counted.name_hash.zip(counted.hash).and_then(|key| self.functions.get(&key))
            else {
                continue;
            };
            let mut values = vec![None; function.record.expressions.len()];
            for (path, span, counter) in function.regions() {
                if function.count(counter, counted.counts(), &mut values) != 0 {
                    lines.entry(path.to_owned()).or_default().extend(span);
                }
            }
        }
    }

    /// Adds each line's function to `owners`. Where functions nest, the innermost owns the line.
    pub fn add_owners(&self, owners: &mut Owners) {
        for function in self.functions.values() {
            let start = function.regions().map(|(_, span, _)| *span.start()).min().unwrap_or(0);
            for (path, span, _) in function.regions() {
                let file = owners.0.entry(path.to_owned()).or_default();
                for line in span {
                    let claim = (start, Reverse(function.name.as_str()));
                    if file
                        .get(&line)
                        .is_none_or(|(start, name)| (*start, Reverse(name.as_str())) < claim)
                    {
                        file.insert(line, (start, function.name.clone()));
                    }
                }
            }
        }
    }
}

impl Function {
    fn regions(&self) -> impl Iterator<Item = (&str, std::ops::RangeInclusive<u32>, Counter)> {
        self.record.regions.iter().filter_map(|region| {
            let path = self.files.get(region.file_id)?.as_deref()?;
            Some((path, region.loc.line_start as u32..=region.loc.line_end as u32, region.count))
        })
    }

    /// A count can be negative, as a panic leaves a function without counting the way out.
    fn count(&self, counter: Counter, counts: &[u64], values: &mut [Option<i64>]) -> i64 {
        let id = counter.id as usize;
        match counter.kind {
            CounterType::Zero => 0,
            CounterType::ProfileInstrumentation => counts.get(id).map_or(0, |&count| count as i64),
            CounterType::Expression(kind) => {
                let Some(expression) = self.record.expressions.get(id) else { return 0 };
                if values[id].is_none() {
                    let [left, right] = [expression.lhs, expression.rhs]
                        .map(|side| self.count(side, counts, values));
                    values[id] = Some(if kind == ExprKind::Add {
                        left.wrapping_add(right)
                    } else {
                        left.wrapping_sub(right)
                    });
                }
                values[id].unwrap_or(0)
            }
        }
    }
}

/// For each file and line, where its function starts and what it is called.
#[derive(Default)]
pub struct Owners(BTreeMap<String, BTreeMap<u32, (u32, String)>>);

impl Owners {
    pub fn outlines(&self) -> impl Iterator<Item = Outline> {
        self.0.iter().map(|(path, lines)| {
            let mut functions: BTreeMap<String, Vec<u32>> = BTreeMap::new();
            lines.iter().for_each(|(&line, (_, name))| {
                functions.entry(name.clone()).or_default().push(line)
            });
            Outline { path: path.clone(), functions: functions.into_iter().collect() }
        })
    }
}
