//! Gives Python tests the ids that `run` knows them by, which takes the project's files.

use std::fs;
use std::path::Path;

use anyhow::Result;
use firstfail_runners::identity::PythonModules;
use firstfail_store::{KnownFiles, Tree};

use super::reading::ReportFile;
use crate::Project;

pub fn python_tests(
    project: &Project,
    files: &mut [ReportFile],
    warnings: &mut Vec<String>,
) -> Result<()> {
    if files.iter().all(|file| file.python_classes.is_empty()) {
        return Ok(());
    }
    let tree = Tree::scan(project.root(), &KnownFiles::default())?;
    let modules = PythonModules::new(tree.digests().map(|(path, _)| path));
    let defines = |path: &str, function: &str| {
        let text = fs::read_to_string(project.root().join(path)).unwrap_or_default();
        text.contains(&format!("def {function}("))
    };
    let (mut is_foreign, mut rivals) = (true, None);
    for file in files.iter_mut().filter(|file| !file.python_classes.is_empty()) {
        let classes: Vec<(&str, &str)> = file
            .python_classes
            .iter()
            .map(|(class, test)| (class.as_str(), test.as_str()))
            .collect();
        let mut resolved = modules.resolve(&classes, &nearby(project, &file.source.path), defines);
        is_foreign &= resolved.found.is_empty();
        if let Some(rival) = resolved.rival.take() {
            rivals.get_or_insert((file.source.path.clone(), resolved.rootdir.clone(), rival));
        }
        if file.is_pytest {
            for &(class, _) in &classes {
                let guess = resolved.guess(class);
                resolved.found.entry(class.to_owned()).or_insert(guess);
            }
        }
        let results = &mut file.report.results;
        for (id, result) in results.drain() {
            let found = |(class, name)| Some([resolved.found.get(class)?, "::", name].concat());
            results.push(id.split_once("::").and_then(found).as_ref().unwrap_or(&id), result);
        }
    }
    if is_foreign && files.iter().any(|file| file.is_pytest && !file.python_classes.is_empty()) {
        warnings.push(format!(
            "none of the reports' test files is in {}; import from inside the project, or `run` may not recognize the tests",
            project.root().display()
        ));
    }
    warnings.extend(rivals.map(|(report, chosen, rival)| {
        format!(
            "the tests of {} fit both ./{chosen} and ./{rival}, and were taken for the first; import from the folder where pytest ran to choose",
            report.display()
        )
    }));
    Ok(())
}

/// A path in the project near which the tests probably ran: where the user is, or else the report.
pub fn nearby(project: &Project, report: &Path) -> String {
    let report = report.canonicalize().unwrap_or_default();
    let place = if project.folder == project.root() { &report } else { &project.folder };
    let parts = place.strip_prefix(project.root()).into_iter().flatten();
    parts.map(|part| part.to_string_lossy() + "/").collect()
}
