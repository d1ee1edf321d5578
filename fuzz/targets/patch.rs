//! The patches of `trial`: only header lines are rewritten, and never to an absolute path.

#![no_main]

use std::path::Path;

use firstfail_formats::patch_file::with_usual_headers;

libfuzzer_sys::fuzz_target!(|patch: &[u8]| {
    let usual = with_usual_headers(patch, |path| {
        assert!(path.is_relative());
        ["", "src", "src/a.c", "b.c"].map(Path::new).contains(&path)
    });
    let [before, after] =
        [patch, &usual].map(|it| Vec::from_iter(it.split_inclusive(|&byte| byte == b'\n')));
    assert_eq!(before.len(), after.len());
    for (old, new) in before.into_iter().zip(after).filter(|(old, new)| old != new) {
        assert!([b"--- ", b"+++ "].iter().any(|&it| old.starts_with(it) && new.starts_with(it)));
    }
});
