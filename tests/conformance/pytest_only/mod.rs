//! What is particular to pytest.

mod calls;
mod confirming;
mod coverage;
mod plugins;
mod shards;

use crate::kits::Pytest;
use crate::project::Project;

const HEADER: &str =
    "import os, sys, time\nimport pytest\nimport depot, shop\nfrom support import FLAGS, log\n\n";

/// A project with test modules written out by hand.
fn project(kit: &'static Pytest, modules: &[(&str, &str)]) -> Project {
    let project = Project::new(kit, &[]);
    for (name, text) in modules {
        project.write(&format!("tests/test_{name}.py"), &format!("{HEADER}{text}"));
    }
    project
}
