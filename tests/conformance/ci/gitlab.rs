//! As much of GitLab CI as the recipes use. Their jobs stand in the order of their stages.

use std::path::Path;

use yaml_rust2::Yaml;

use super::{Service, copy, items, pairs, restore_program, text};

pub fn build(service: &mut Service, pipeline: &Yaml) {
    let mut is_green = true;
    for (_, job) in pairs(pipeline).filter(|(_, job)| !job["script"].is_badvalue()) {
        if is_green || text(&job["when"]) == "always" {
            // The artifacts of a stage reach only later stages.
            let [earlier, own] = ["earlier", "own"]
                .map(|name| service.folder(&format!("artifacts/{}/{name}", service.build)));
            copy(&own, &earlier);
            for index in 1..=job["parallel"].as_i64().unwrap_or(1) {
                is_green &= run(service, pipeline, job, index, [&earlier, &own]);
            }
        }
    }
}

fn run(
    service: &mut Service,
    pipeline: &Yaml,
    job: &Yaml,
    index: i64,
    artifacts: [&Path; 2],
) -> bool {
    let folder = service.machine().join("project");
    let predefined = [
        ("CI_COMMIT_REF_SLUG", if service.build == 1 { "main" } else { "change" }.to_owned()),
        ("CI_DEFAULT_BRANCH", "main".to_owned()),
        ("CI_NODE_INDEX", index.to_string()),
        ("CI_NODE_TOTAL", text(&job["parallel"])),
        ("CI_PIPELINE_ID", service.build.to_string()),
        ("CI_PROJECT_DIR", folder.to_str().unwrap().to_owned()),
        ("PATH", service.search_path()),
    ];
    let declared = pairs(&pipeline["variables"]).chain(pairs(&job["variables"]));
    let mut variables = predefined.map(|(name, value)| (name.to_owned(), value)).to_vec();
    variables.extend(declared.map(|(name, value)| (name, text(value))));
    let expand = |value: &Yaml| {
        let put =
            |text: String, (name, value): &(_, String)| text.replace(&format!("${name}"), value);
        variables.iter().rev().fold(text(value), put)
    };

    service.check_out(&folder);
    let (cache, key) = (&job["cache"], expand(&job["cache"]["key"]));
    if key.starts_with("firstfail-program") {
        restore_program(&folder.join(text(&cache["paths"][0])));
    } else {
        let mut keys =
            [key.clone()].into_iter().chain(items(&cache["fallback_keys"]).iter().map(expand));
        keys.find_map(|key| service.caches(&key).pop()).inspect(|found| copy(found, &folder));
    }
    copy(artifacts[0], &folder);

    let script = |lists: &[&Yaml]| {
        lists.iter().flat_map(|list| items(list)).map(|line| text(line) + "\n").collect::<String>()
    };
    let main = script(&[&pipeline["default"]["before_script"], &job["script"]]);
    let passed = service.run(&main, &folder, &variables);
    service.run(&script(&[&job["after_script"]]), &folder, &variables);

    let save = |spec: &Yaml, to: &Path| {
        let paths = items(&spec["paths"]).iter().map(text);
        for path in paths.filter(|_| passed || text(&spec["when"]) == "always") {
            let (from, to) = (folder.join(&path), to.join(&path));
            copy(&from, if from.is_dir() { &to } else { to.parent().unwrap() });
        }
    };
    if expand(&cache["policy"]) != "pull" {
        save(cache, &service.cache(&key));
    }
    save(&job["artifacts"], artifacts[1]);
    passed
}
