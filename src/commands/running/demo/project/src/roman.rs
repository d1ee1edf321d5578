//! Roman numerals.

const VALUES: [u32; 13] = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
const SIGNS: [&str; 13] = ["M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"];

pub fn write(mut number: u32) -> String {
    let mut numeral = String::new();
    for (value, sign) in VALUES.into_iter().zip(SIGNS) {
        while number >= value {
            numeral.push_str(sign);
            number -= value;
        }
    }
    numeral
}

pub fn read(mut numeral: &str) -> Option<u32> {
    let mut number = 0;
    for (value, sign) in VALUES.into_iter().zip(SIGNS) {
        while let Some(rest) = numeral.strip_prefix(sign) {
            numeral = rest;
            number += value;
        }
    }
    numeral.is_empty().then_some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_year() {
        assert_eq!(read("MCMXCIV"), Some(1994));
    }

    #[test]
    fn writes_a_year() {
        assert_eq!(write(1994), "MCMXCIV");
    }

    #[test]
    fn writing_then_reading_changes_nothing() {
        assert!((1..4000).all(|number| read(&write(number)) == Some(number)));
    }
}
