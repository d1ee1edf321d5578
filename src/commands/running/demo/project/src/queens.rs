//! The ways to place n queens on a board of n by n so that none attacks another.

pub fn solutions(size: usize) -> u64 {
    complete(size, &mut Vec::new())
}

fn complete(size: usize, columns: &mut Vec<usize>) -> u64 {
    if columns.len() == size {
        return 1;
    }
    let mut count = 0;
    for column in 0..size {
        let mut above = columns.iter().rev().zip(1..);
        if above.all(|(&other, distance)| other != column && other.abs_diff(column) != distance) {
            columns.push(column);
            count += complete(size, columns);
            columns.pop();
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_queens() {
        assert_eq!(solutions(8), 92);
    }

    #[test]
    fn eleven_queens() {
        assert_eq!(solutions(11), 2_680);
    }

    #[test]
    fn twelve_queens() {
        assert_eq!(solutions(12), 14_200);
    }
}
