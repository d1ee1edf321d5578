//! Prime numbers, found in two ways.

pub fn is_prime(number: usize) -> bool {
    number > 1 && (2..).take_while(|n| n * n <= number).all(|n| number / n * n != number)
}

pub fn sieve(limit: usize) -> Vec<usize> {
    let mut is_composite = vec![false; limit];
    let mut primes = Vec::new();
    for number in 2..limit {
        if !is_composite[number] {
            primes.push(number);
            for multiple in (number.saturating_mul(number)..limit).step_by(number) {
                is_composite[multiple] = true;
            }
        }
    }
    primes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_agree() {
        let by_division: Vec<usize> = (0..1_000_000).filter(|&n| is_prime(n)).collect();
        assert_eq!(sieve(1_000_000), by_division);
    }

    #[test]
    fn primes_below_twenty_million() {
        assert_eq!(sieve(20_000_000).len(), 1_270_607);
    }

    #[test]
    fn twin_primes_below_ten_million() {
        let primes = sieve(10_000_000);
        assert_eq!(primes.windows(2).filter(|pair| pair[1] - pair[0] == 2).count(), 58_980);
    }
}
