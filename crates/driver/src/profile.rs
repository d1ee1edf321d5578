//! Ties the operational profile in a project's settings to its tests.

use std::path::Path;

use firstfail_core::{Matcher, Operation, Profile, Suite, make_set};
use firstfail_formats::settings::{FILE_NAME, OperationSettings, Settings};

/// Gives `suite` the profile of the project at `root`, and returns warnings for the user.
pub fn apply(root: &Path, settings: &Settings, suite: &mut Suite) -> anyhow::Result<Vec<String>> {
    let mut operations = settings.read_operations(root)?;
    // Before the first run there is nothing that a pattern could match.
    if operations.is_empty() || suite.tests.is_empty() {
        return Ok(Vec::new());
    }
    let mut warnings = Vec::new();
    if let Some(file) = &settings.operations_file {
        let is_unlisted =
            |name: &&String| operations.iter().all(|operation| operation.name != **name);
        warnings.extend(settings.operations.keys().filter(is_unlisted).map(|name| {
            format!("operation `{name}` is not in {}, so it counts as unused", file.display())
        }));
    }
    let (matcher, mut untied) = (Matcher::new(suite), Vec::new());
    let no_user = match suite.coverage {
        Some(_) => "matches no file that a test runs or reads",
        None => "cannot match without coverage, which `firstfail record` takes",
    };
    for operation in &mut operations {
        match settings.operations.get(&operation.name) {
            Some(ties) if !(ties.tests.is_empty() && ties.paths.is_empty()) => {
                warnings.extend(tie(operation, ties, &matcher, no_user));
            }
            _ => untied.push(format!("`{}`", operation.name)),
        }
    }
    if !untied.is_empty() {
        warnings.push(format!(
            "no `tests` or `paths` are given for these operations: {}",
            untied.join(", ")
        ));
    }
    suite.profile = Some(Profile { operations });
    Ok(warnings.into_iter().map(|warning| format!("{FILE_NAME}: {warning}")).collect())
}

/// Gives `operation` its tests, and describes each pattern that finds none.
fn tie(
    operation: &mut Operation,
    ties: &OperationSettings,
    matcher: &Matcher,
    no_user: &str,
) -> Vec<String> {
    let by_id =
        ties.tests.iter().map(|pattern| (pattern, matcher.by_id(pattern), "matches no test id"));
    let by_path = ties.paths.iter().map(|pattern| (pattern, matcher.by_path(pattern), no_user));
    let mut warnings = Vec::new();
    for (pattern, tests, problem) in by_id.chain(by_path) {
        if tests.is_empty() {
            warnings.push(format!("`{pattern}` of operation `{}` {problem}", operation.name));
        }
        operation.tests.extend(tests);
    }
    make_set(&mut operation.tests);
    warnings
}
