//! The commands on the store of a real project.

use firstfail_core::Technique;
use serde_json::json;

use crate::harness::Folder;

const MANIFEST: &str = r#"
[package]
name = "shop"
version = "0.1.0"
edition = "2024"

[lib]
path = "lib.rs"
doctest = false

[workspace]
"#;

const CODE: &str = "
pub fn tax(net: u32) -> u32 {
    net / 5
}

pub fn label(name: &str) -> String {
    name.to_uppercase()
}

#[cfg(test)]
mod tests {
    #[test]
    fn labels() {
        assert_eq!(super::label(\"a\"), \"A\");
    }

    #[test]
    fn labels_nothing() {
        assert_eq!(super::label(\"\"), \"\");
    }

    #[test]
    fn taxes() {
        assert_eq!(super::tax(10), 2);
    }
}
";

const PROFILE: &str = "
operations.browse = { count = 1, paths = ['lib.rs'] }
operations.pay = { count = 3, tests = ['*::taxes', '*::refunds'] }
";

#[test]
fn a_recorded_project_is_ordered_shown_minimized_and_exported() {
    let project =
        Folder::with(&[("Cargo.toml", MANIFEST), ("lib.rs", CODE), ("firstfail.toml", PROFILE)]);
    let recorded = project.run_on_store("record -- cargo test", &[]);
    assert_eq!(recorded.code, Some(0), "{}", recorded.stderr);
    std::fs::write(project.path.join("lib.rs"), CODE.replace("net / 5", "net / 4")).unwrap();

    let elsewhere = Folder::at(&project.path.join("exported"));
    let exported = project.run_on_store("export exported", &[]);
    assert!(exported.stderr.contains("`*::refunds` of operation `pay` matches no test id"));
    for technique in Technique::all().filter(|&technique| technique != Technique::Oracle) {
        let arguments = format!("order --technique {technique}");
        let from_store = project.run_on_store(&arguments, &[]).stdout;
        assert_eq!(from_store.lines().count(), 3, "{technique}");
        assert_eq!(from_store, elsewhere.run(&arguments, &[]).stdout, "{technique}");
        if technique.is_version_specific() {
            assert!(from_store.lines().next().unwrap().ends_with("taxes"), "{technique}");
        }
    }

    let shown = project.run_on_store("show --format json", &[]).json();
    assert_eq!(shown["changes"][0]["files"], json!(["lib.rs"]), "an export is not a change");
    let criticalities = [0, 1, 2].map(|test| &shown["tests"][test]["criticality"]);
    assert_eq!(json!(criticalities), json!([0.25, 0.25, 1.0]));
    assert_eq!(project.run_on_store("minimize", &[]).stdout.lines().count(), 2);
}
