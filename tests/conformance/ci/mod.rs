//! The action and the recipes, whose scripts really run. Folders stand in for the services' machines,
//! caches and artifacts.

mod github;
mod gitlab;
mod manuals;
mod reporting;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use yaml_rust2::{Yaml, YamlLoader};

use crate::kits::Pytest;
use crate::kits::pytest::new_pytest;
use crate::project::{FIRSTFAIL, Project, Ran, USUAL};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

crate::scenarios![[new_pytest]:
    the_github_recipe_remembers_between_builds,
    the_github_recipe_for_shards_remembers_between_builds,
    the_gitlab_recipe_remembers_between_builds,
    the_gitlab_recipe_for_shards_remembers_between_builds,
];

fn the_github_recipe_remembers_between_builds(kit: &'static Pytest) {
    remembers(kit, |service| github::build(service, &read("recipes/github.yml")));
}

fn the_github_recipe_for_shards_remembers_between_builds(kit: &'static Pytest) {
    remembers(kit, |service| github::build(service, &read("recipes/github-shards.yml")));
}

fn the_gitlab_recipe_remembers_between_builds(kit: &'static Pytest) {
    remembers(kit, |service| gitlab::build(service, &read("recipes/gitlab.yml")));
}

fn the_gitlab_recipe_for_shards_remembers_between_builds(kit: &'static Pytest) {
    remembers(kit, |service| gitlab::build(service, &read("recipes/gitlab-shards.yml")));
}

/// A green build, and then a red one, each on new machines with clones of depth 1.
fn remembers(kit: &'static Pytest, build: impl Fn(&mut Service)) {
    let project = Project::new(kit, &USUAL);
    project.write("requirements.txt", "pytest\n");
    project.commit();
    let mut service = Service { project, kit, build: 1, scripts: Vec::new() };
    build(&mut service);
    let mut started: Vec<&String> = service.scripts.iter().flat_map(|ran| &ran.started).collect();
    started.sort();
    assert_eq!(started, ["a1_stock", "a2_label", "a3_skip", "b1_plain", "b2_tax", "b3_price"]);
    service.scripts.drain(..).for_each(|ran| drop(ran.passes()));

    service.project.edit("shop", "101", "102");
    service.project.commit();
    let first_store = service.newest_store();
    service.build += 1;
    build(&mut service);
    let red: Vec<Ran> = service.scripts.extract_if(.., |ran| ran.code != 0).collect();
    let [red] = red.try_into().unwrap();
    red.starts_with("b3_price").says("1 line changed in shop.py since the tests last passed");
    let store = service.newest_store();
    let exported = service.folder("exported");
    let [store, first_store, out] =
        [&store, &first_store, &exported].map(|path| path.to_str().unwrap());
    assert_ne!(store, first_store);
    service.project.ask(&["export", "--store", store, out]);
    let history = fs::read_to_string(exported.join("history.csv")).unwrap();
    let mut runs: Vec<_> = history.lines().skip(1).map(|row| row.split(',').next()).collect();
    runs.dedup();
    assert!(runs.len() == 2 && history.contains("test_b3_price,fail"), "{history}");
}

/// What a CI service holds.
struct Service {
    project: Project,
    kit: &'static Pytest,
    build: u32,
    /// Every script that ran in this build.
    scripts: Vec<Ran>,
}

impl Service {
    fn folder(&self, name: &str) -> PathBuf {
        let folder = self.project.scratch.path().canonicalize().unwrap().join(name);
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    /// A job's folder, wiped of the job before.
    fn machine(&self) -> PathBuf {
        fs::remove_dir_all(self.folder("machine")).unwrap();
        self.folder("machine")
    }

    fn check_out(&self, folder: &Path) {
        let origin = format!("file://{}", self.project.root.display());
        self.project.git(&["clone", "--quiet", "--depth=1", &origin, folder.to_str().unwrap()]);
    }

    fn search_path(&self) -> String {
        format!("{}:/usr/bin:/bin", self.kit.programs.display())
    }

    /// Whether the script passed.
    fn run(&mut self, script: &str, folder: &Path, variables: &[(String, String)]) -> bool {
        let words = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script];
        self.project.folder = folder.to_owned();
        self.project.variables = variables.to_vec();
        self.project.set("PIP_DISABLE_PIP_VERSION_CHECK", "1");
        self.scripts.push(self.project.execute(&words.map(String::from)));
        self.project.folder = self.project.root.clone();
        self.project.variables.clear();
        self.scripts.last().unwrap().code == 0
    }

    /// Where this build saves the cache `key`.
    fn cache(&self, key: &str) -> PathBuf {
        self.folder(&format!("caches/{} {}", self.build, key.replace('/', " ")))
    }

    /// Oldest first.
    fn caches(&self, prefix: &str) -> Vec<PathBuf> {
        let has_prefix = |path: &PathBuf| {
            let (_, key) = path.file_name().unwrap().to_str().unwrap().split_once(' ').unwrap();
            key.starts_with(&prefix.replace('/', " "))
        };
        entries(&self.folder("caches")).into_iter().filter(has_prefix).collect()
    }

    fn newest_store(&self) -> PathBuf {
        let cache = self.caches("firstfail-store").pop().expect("a store was saved");
        if cache.join(".firstfail").exists() { cache.join(".firstfail") } else { cache }
    }
}

/// As a cache that holds the built program would; `.ci/packages` tests building it.
fn restore_program(folder: &Path) {
    fs::create_dir_all(folder.join("bin")).unwrap();
    symlink(FIRSTFAIL, folder.join("bin/firstfail")).unwrap();
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// Puts a file, or what a folder holds, into the folder `to`.
fn copy(from: &Path, to: &Path) {
    let from = if from.is_dir() { from.join(".") } else { from.to_owned() };
    fs::create_dir_all(to).unwrap();
    assert!(
        !from.exists()
            || Command::new("cp").arg("-a").arg(from).arg(to).status().unwrap().success()
    );
}

fn read(path: &str) -> Yaml {
    let text = fs::read_to_string(Path::new(REPOSITORY).join(path)).unwrap();
    YamlLoader::load_from_str(&text).unwrap().remove(0)
}

/// A scalar as text, and a missing one as none.
fn text(value: &Yaml) -> String {
    match value {
        Yaml::String(text) => text.clone(),
        Yaml::Integer(number) => number.to_string(),
        Yaml::Boolean(flag) => flag.to_string(),
        Yaml::BadValue => String::new(),
        other => panic!("{other:?} is no scalar"),
    }
}

fn pairs(map: &Yaml) -> impl Iterator<Item = (String, &Yaml)> {
    map.as_hash().into_iter().flatten().map(|(key, value)| (text(key), value))
}

fn items(list: &Yaml) -> &[Yaml] {
    list.as_vec().map_or(&[], Vec::as_slice)
}
