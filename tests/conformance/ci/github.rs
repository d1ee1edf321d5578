//! As much of GitHub Actions as the recipes and the action use. Anything else panics.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use yaml_rust2::Yaml;

use super::{REPOSITORY, Service, copy, entries, items, pairs, read, restore_program, text};

pub fn build(service: &mut Service, workflow: &Yaml) {
    let mut has_failure = false;
    for (id, spec) in pairs(&workflow["jobs"]) {
        let shards = items(&spec["strategy"]["matrix"]["shard"]);
        let follows_failure = has_failure;
        for shard in if shards.is_empty() { &[Yaml::BadValue] } else { shards } {
            let mut job = Job::new(service, &id);
            job.context.insert("matrix.shard".into(), text(shard));
            job.context.insert("strategy.job-total".into(), shards.len().to_string());
            job.variables
                .extend([job.expand_all(&workflow["env"]), job.expand_all(&spec["env"])].concat());
            has_failure |= job.is_due(spec, !follows_failure) && !job.steps(&spec["steps"]);
        }
    }
}

struct Job<'a> {
    service: &'a mut Service,
    workspace: PathBuf,
    /// The values of expressions.
    context: BTreeMap<String, String>,
    variables: Vec<(String, String)>,
    search_path: String,
}

impl<'a> Job<'a> {
    fn new(service: &'a mut Service, id: &str) -> Self {
        let workspace = service.machine().join("workspace");
        let (temp, build) = (service.folder("machine/temp"), service.build.to_string());
        let known = [
            ("github.action_path", REPOSITORY),
            ("github.actions", "true"),
            ("github.job", id),
            ("github.run_attempt", "1"),
            ("github.run_id", &build),
            ("github.workspace", workspace.to_str().unwrap()),
            ("runner.arch", "X64"),
            ("runner.os", "Linux"),
            ("runner.temp", temp.to_str().unwrap()),
        ];
        Self {
            context: known.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
            variables: known
                .map(|(name, value)| (name.to_uppercase().replace('.', "_"), value.into()))
                .into(),
            search_path: service.search_path(),
            workspace,
            service,
        }
    }

    fn expand(&self, value: &Yaml) -> String {
        let text = text(value);
        let mut parts = text.split("${{ ");
        let start = parts.next().unwrap().to_owned();
        parts.fold(start, |done, part| {
            let (name, rest) = part.split_once(" }}").unwrap();
            done + &self.context[name] + rest
        })
    }

    fn expand_all(&self, map: &Yaml) -> Vec<(String, String)> {
        pairs(map).map(|(name, value)| (name, self.expand(value))).collect()
    }

    fn is_due(&self, spec: &Yaml, is_green: bool) -> bool {
        let condition = text(&spec["if"]);
        let condition = condition.trim_start_matches("${{ ").trim_end_matches(" }}");
        let holds = |clause: &str| match clause.split(' ').collect::<Vec<_>>()[..] {
            [""] | ["!cancelled()"] => true,
            [name, "==", value] => self.context[name] == value.trim_matches('\''),
            [name, "!=", value] => self.context[name] != value.trim_matches('\''),
            _ => panic!("unknown condition {clause}"),
        };
        (is_green || condition.contains("cancelled()")) && condition.split(" && ").all(holds)
    }

    /// Whether all passed.
    fn steps(&mut self, steps: &Yaml) -> bool {
        let mut is_green = true;
        for step in items(steps) {
            if self.is_due(step, is_green) {
                is_green &=
                    if step["uses"].is_badvalue() { self.script(step) } else { self.action(step) };
            }
        }
        is_green
    }

    fn script(&mut self, step: &Yaml) -> bool {
        let files = ["GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH"].map(|name| {
            let path = self.service.folder("machine").join(name);
            fs::write(&path, "").unwrap();
            (name.to_owned(), path.to_str().unwrap().to_owned())
        });
        let path = [("PATH".to_owned(), self.search_path.clone())];
        let variables =
            [&self.variables[..], &files, &path, &self.expand_all(&step["env"])].concat();
        let folder = self.workspace.join(self.expand(&step["working-directory"]));
        let passed = self.service.run(&self.expand(&step["run"]), &folder, &variables);
        let [outputs, exported, folders] = files.map(|(_, path)| fs::read_to_string(path).unwrap());
        for (name, value) in outputs.lines().map(|line| line.split_once('=').unwrap()) {
            self.set_output(step, name, value);
        }
        let exported = exported.lines().map(|line| line.split_once('=').unwrap());
        self.variables.extend(exported.map(|(name, value)| (name.into(), value.into())));
        folders.lines().for_each(|folder| self.search_path.insert_str(0, &format!("{folder}:")));
        passed
    }

    fn set_output(&mut self, step: &Yaml, name: &str, value: &str) {
        self.context.insert(format!("steps.{}.outputs.{name}", text(&step["id"])), value.into());
    }

    fn action(&mut self, step: &Yaml) -> bool {
        let with = BTreeMap::from_iter(self.expand_all(&step["with"]));
        let path = || Path::new(&with["path"]);
        let artifacts = self.service.folder(&format!("artifacts/{}", self.service.build));
        match text(&step["uses"]).split_once('@').unwrap().0 {
            "OWNER/firstfail" => {
                let action = read("action.yml");
                for (name, input) in pairs(&action["inputs"]) {
                    let value = with.get(&name).cloned().unwrap_or(self.expand(&input["default"]));
                    self.context.insert(format!("inputs.{name}"), value);
                }
                return self.steps(&action["runs"]["steps"]);
            }
            "actions/checkout" => self.service.check_out(&self.workspace),
            "actions/setup-python" => {}
            "actions/cache/restore" if with["key"].starts_with("firstfail-program") => {
                restore_program(path());
                self.set_output(step, "cache-hit", "true");
            }
            "actions/cache/restore" => {
                self.service
                    .caches(&with["restore-keys"])
                    .pop()
                    .inspect(|found| copy(found, path()));
                self.set_output(step, "cache-primary-key", &with["key"]);
            }
            "actions/cache/save" => {
                assert!(self.service.caches(&with["key"]).is_empty(), "a key is saved only once");
                copy(path(), &self.service.cache(&with["key"]));
            }
            "actions/upload-artifact" => copy(path(), &artifacts.join(&with["name"])),
            "actions/download-artifact" => {
                let wanted =
                    with.get("name").unwrap_or_else(|| &with["pattern"]).trim_end_matches('*');
                let mut found = entries(&artifacts);
                found
                    .retain(|path| path.file_name().unwrap().to_str().unwrap().starts_with(wanted));
                assert!(found.len() == 1 || with["merge-multiple"] == "true");
                found.iter().for_each(|artifact| copy(artifact, path()));
            }
            other => panic!("unknown action {other}"),
        }
        true
    }
}
