use firstfail_formats::FileError;
use firstfail_formats::settings::Settings;

use crate::{assert_mentions, folder, utf16};

fn usages(toml: impl Into<Vec<u8>>) -> Result<Vec<f64>, FileError> {
    let usage = b"operation;count\nopen;30\nsave;10\n".to_vec();
    let root = folder(&[("firstfail.toml", toml.into()), ("usage.csv", usage)]);
    let operations = Settings::read(root.path())?.read_operations(root.path())?;
    Ok(operations.iter().map(|operation| operation.usage).collect())
}

#[test]
fn usage_comes_from_probabilities_counts_or_a_file() {
    assert_eq!(
        usages("operations.a.probability = 0.25\noperations.b.probability = 1"),
        Ok(vec![0.25, 1.0])
    );
    assert_eq!(usages(utf16("[operations.a]\r\ncount = 7\r\n")), Ok(vec![7.0]));
    assert_eq!(usages("operations-file = 'usage.csv'"), Ok(vec![30.0, 10.0]));
}

#[test]
fn unclear_usage_is_refused() {
    for (toml, expected) in [
        ("[operations.a]\nprobability = 60", "from 0 to 1; use `count`"),
        ("[operations.a]\ncount = nan", "`count` must be"),
        ("[operations.a]\ncount = 1\nprobability = 1", "either"),
        ("[operations.a]\ncount = 0", "no operation has"),
        ("[operations.a]\ntests = ['*']", "`a` needs a `probability` or a `count`"),
        (
            "[operations.a]\ncount = 1\ntest = ['*']",
            "toml:3: in `test = ['*']`: unknown field `test`",
        ),
        ("operations.a.count = 5\noperations.b.probability = 0.5", "`a` and `b` mix"),
        ("operations-file = 'usage.csv'\noperations.open.count = 5", "remove one"),
        ("operations-file = 'gone.csv'", "gone.csv"),
    ] {
        assert_mentions(usages(toml).unwrap_err(), expected);
    }
}
