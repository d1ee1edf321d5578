//! Durations and timestamps, as producers spell them.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::rfc2822;
use jiff::tz::TimeZone;

use crate::table::number::may_group_thousands;

/// A `time` attribute. Some producers format it for their locale.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Duration {
    /// Seconds, and the decimal mark if there was one.
    Certain(f64, Option<char>),
    /// Such as `1,024`: this many seconds if the comma is a decimal mark, else 1,000 times that.
    Ambiguous(f64),
    /// Missing, negative or no number.
    Unusable,
}

pub(super) fn duration(text: &str) -> Duration {
    let text = text.trim();
    let mark = text.chars().rfind(|&mark| mark == '.' || mark == ',');
    let number = match mark {
        Some(',') => text.replace('.', "").replace(',', ".").parse::<f64>(),
        Some(_) if text.contains(',') => text.replace(',', "").parse(),
        _ => text.parse(),
    };
    match number {
        Ok(seconds) if !seconds.is_finite() || seconds < 0.0 => Duration::Unusable,
        Ok(seconds) if mark == Some(',') && may_group_thousands(text) => {
            Duration::Ambiguous(seconds)
        }
        Ok(seconds) => Duration::Certain(seconds, mark),
        Err(_) => Duration::Unusable,
    }
}

/// Microseconds since 1970. A time without a zone is taken as UTC.
pub(super) fn timestamp(text: &str) -> Option<i64> {
    if text.is_empty() {
        return None;
    }
    let without_zone = || {
        // TestNG appends the zone's abbreviation.
        let civil: DateTime = text.trim_end_matches(char::is_alphabetic).trim().parse().ok()?;
        TimeZone::UTC.to_timestamp(civil).ok()
    };
    let time = (text.parse::<Timestamp>().ok())
        .or_else(without_zone)
        .or_else(|| rfc2822::DateTimeParser::new().parse_timestamp(text).ok())?;
    // jest-junit dates a suite that never started to 1970.
    Some(time.as_microsecond()).filter(|&microseconds| microseconds > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_in_any_locale() {
        assert_eq!(duration("1,024.12"), Duration::Certain(1024.12, Some('.')));
        assert_eq!(duration("1.024,12"), Duration::Certain(1024.12, Some(',')));
        assert_eq!(duration("0,160"), Duration::Certain(0.16, Some(',')));
        assert_eq!(duration("1.7e-05"), Duration::Certain(0.000017, Some('.')));
        assert_eq!(duration(" 3 "), Duration::Certain(3.0, None));
        assert_eq!(duration("1,024"), Duration::Ambiguous(1.024));
        for text in ["", "-0.5", "NaN", "inf", "soon"] {
            assert_eq!(duration(text), Duration::Unusable, "{text}");
        }
    }

    #[test]
    fn every_spelling_of_a_moment_gives_the_same_timestamp() {
        for text in [
            "2001-09-09T01:46:40",
            "2001-09-09 01:46:40",
            "2001-09-09T01:46:40Z",
            "2001-09-09T03:46:40.000+02:00",
            "2001-09-09T01:46:40 UTC",
            "Sun, 09 Sep 2001 01:46:40 GMT",
        ] {
            assert_eq!(timestamp(text), Some(1_000_000_000_000_000), "{text}");
        }
        assert_eq!(timestamp("1970-01-01T00:00:00"), None);
    }
}
