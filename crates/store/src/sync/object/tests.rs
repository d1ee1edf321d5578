//! Objects that firstfail would never write.

use std::sync::Arc;

use super::*;
use crate::{DEFAULT_KEPT_RUNS, Home};

fn sample() -> Bundle {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/format-1/remote");
    let file = std::fs::read_dir(folder).unwrap().next().unwrap().unwrap();
    decode(&std::fs::read(file.path()).unwrap()).unwrap()
}

fn refusal(spoil: impl FnOnce(&mut Bundle)) -> String {
    let mut bundle = sample();
    spoil(&mut bundle);
    decode(&wrap(&blob::pack(&bundle)).unwrap()).unwrap_err().to_string()
}

#[test]
fn paths_and_containers_that_lead_out_of_the_project_are_refused() {
    for path in ["../secret", "/etc/passwd", "a/../../b"] {
        assert!(refusal(|it| it.facts.sources.versions[0].path = path.into()).contains("outside"));
    }
    for container in ["--basetemp=.", "/tmp/test_x.py"] {
        let home =
            Arc::new(Home { runner: String::new(), file: None, container: container.into() });
        assert!(refusal(|it| it.facts.listing.0[0].1 = home).contains("outside"));
    }
}

#[test]
fn times_that_would_overrule_every_real_run_are_refused() {
    assert!(refusal(|it| it.shards[0].header.started = i64::MAX).contains("future"));
    assert!(refusal(|it| it.facts.ledgers[0].configuration.used = i64::MAX).contains("future"));
    assert!(refusal(|it| it.facts.listing.0[0].0.listed = i64::MAX).contains("future"));
}

#[test]
fn numbers_that_lead_nowhere_or_cannot_be_planned_with_are_refused() {
    assert!(refusal(|it| it.names.truncate(1)).contains("damaged"));
    assert!(refusal(|it| it.names[0] = it.names[1].clone()).contains("repeats"));
    assert!(refusal(|it| it.facts.sources.snapshots.clear()).contains("damaged"));
    for seconds in [f64::NAN, f64::INFINITY, -1.0] {
        let spoil = |it: &mut Bundle| it.facts.ledgers[0].configuration.loading_seconds = seconds;
        assert!(refusal(spoil).contains("damaged"));
    }
}

#[test]
fn a_small_object_cannot_unpack_to_much_and_our_own_are_padded() {
    let bundle =
        Bundle::new(vec!["x".repeat(3 * ALLOWANCE as usize)], Vec::new(), Default::default());
    let object = encode(&bundle).unwrap();
    assert_eq!(decode(&object).unwrap().names, bundle.names);
    assert!(matches!(decode(&object[..object.len() / 2]), Err(Refusal::TooLarge)));
}

#[test]
fn whatever_is_accepted_after_one_wrong_byte_can_be_merged_and_passed_on() {
    let (whole, mut accepted) = (sample(), 0);
    let packed = blob::pack(&whole);
    for (place, byte) in (0..packed.len()).flat_map(|it| [(it, packed[it] ^ 1), (it, 0xff)]) {
        let mut spoiled = packed.clone();
        spoiled[place] = byte;
        let Ok(bundle) = decode(&wrap(&spoiled).unwrap()) else { continue };
        let mut merged = whole.clone();
        merged.absorb(bundle).unwrap();
        merged.trim(DEFAULT_KEPT_RUNS);
        merged.drop_unused_names().unwrap();
        check(&merged).unwrap();
        accepted += 1;
    }
    assert!((1..2 * packed.len()).contains(&accepted));
}
