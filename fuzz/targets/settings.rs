//! `firstfail.toml` and plans: each input is tried as both.

#![no_main]

use std::fs;

use firstfail_formats::plan_file::PlanFile;
use firstfail_formats::settings::{FILE_NAME, Settings};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let (path, shard) = (folder.path().join(FILE_NAME), "1/2".parse().unwrap());
    fs::write(&path, input).unwrap();
    match Settings::read(folder.path()) {
        // Any other file is the business of the target `suite`.
        Ok(settings) if settings.operations_file.is_some() => {}
        Ok(settings) => {
            let operations = settings.read_operations(folder.path()).unwrap_or_default();
            assert!(operations.iter().all(|it| it.usage.is_finite() && it.usage >= 0.0));
            assert!(settings.runner.is_none_or(|it| it.run.words().concat().contains("{test}")));
        }
        Err(error) => assert!(!error.message.contains(char::is_control)),
    }
    let Ok(plan) = PlanFile::read(&path, shard) else { return };
    plan.write(&mut fs::File::create(&path).unwrap()).unwrap();
    let again = PlanFile::read(&path, shard).unwrap();
    assert!(again.shards.iter().map(|it| it.levels()).eq(plan.shards.iter().map(|it| it.levels())));
});
