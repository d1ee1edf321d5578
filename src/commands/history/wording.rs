//! Times and line numbers in plain words.

/// `0.3 ms`, `40 ms`, `2.5 s`, `12 min`.
pub fn duration(seconds: f64) -> String {
    let (value, unit) = match seconds {
        // Reports round to a millisecond.
        0.0 => return "under 1 ms".to_owned(),
        ..0.00005 => return "under 0.1 ms".to_owned(),
        ..0.9995 => (seconds * 1000.0, "ms"),
        ..120.0 => (seconds, "s"),
        ..7200.0 => (seconds / 60.0, "min"),
        _ => (seconds / 3600.0, "h"),
    };
    format!("{value:.*} {unit}", usize::from(value < 9.95))
}

/// `line 3`, `lines 3-5, 9`.
pub fn lines(numbers: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let ranges: Vec<String> = numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect();
    format!("line{} {}", if numbers.len() == 1 { "" } else { "s" }, ranges.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_takes_the_unit_that_suits_it() {
        let shown = [0.0, 0.00031, 0.04, 0.9999, 61.0, 900.0, 9000.0].map(duration);
        assert_eq!(shown, ["under 1 ms", "0.3 ms", "40 ms", "1.0 s", "61 s", "15 min", "2.5 h"]);
    }

    #[test]
    fn neighbouring_lines_make_a_range() {
        assert_eq!([lines(&[3]), lines(&[3, 4, 5, 9])], ["line 3", "lines 3-5, 9"]);
    }
}
