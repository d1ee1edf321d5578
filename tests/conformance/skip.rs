//! For a test whose toolchain is missing.

use std::io::Write;

/// Says so past the harness's capture; under CI, fails instead.
pub fn skip(missing: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    assert!(std::env::var_os("CI").is_none(), "{test} needs {missing}");
    std::io::stderr()
        .write_all(format!("SKIPPED {test}: it needs {missing}\n").as_bytes())
        .unwrap();
}
