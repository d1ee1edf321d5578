//! Halve a number if it is even, else triple it and add one, until it is 1.

pub fn steps(mut number: u64) -> u32 {
    let mut steps = 0;
    while number > 1 {
        number = if number & 1 == 0 { number / 2 } else { 3 * number + 1 };
        steps += 1;
    }
    steps
}

pub fn slowest_below(limit: u64) -> Option<u64> {
    (1..limit).rev().max_by_key(|&number| steps(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twenty_seven_takes_111_steps() {
        assert_eq!(steps(27), 111);
    }

    #[test]
    fn slowest_below_a_million() {
        assert_eq!(slowest_below(1_000_000), Some(837_799));
    }

    #[test]
    fn slowest_below_two_million() {
        assert_eq!(slowest_below(2_000_000), Some(1_723_519));
    }
}
