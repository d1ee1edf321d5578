"""The crate ryu under cargo-nextest."""

from .case import Case

_SETUP = """cargo info --quiet ryu@1.0.20
cp -r "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/ryu-1.0.20 project
printf '\\n[workspace]\\n' >> project/Cargo.toml"""

CASES = [
    Case(
        name="ryu",
        setup=_SETUP,
        build="cargo nextest run --no-run --cargo-quiet --cargo-quiet",
        command=("cargo", "nextest", "run", "--no-fail-fast", "-j1"),
        verdict=r"^ +(PASS|FAIL|SIG\w+) \[.*?\] (?:\(.*?\) )?(.+)",
        failure=r"^ +(?:FAIL|SIG\w+) \[",
        breaking=(
            ("src/s2f.rs", "signed_e = true;", "signed_e = false;"),
            ("src/s2d.rs", "signed_e = true;", "signed_e = false;"),
            ("src/pretty/exponent.rs", "if k >= 100 {", "if k >= 1000 {"),
        ),
        harmless=("src/s2d.rs", "signed_m = true;", "signed_m = !false;"),
    ),
]
