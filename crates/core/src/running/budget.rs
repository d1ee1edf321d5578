//! Choosing the tests that fit in a budget.

use std::str::FromStr;

use super::Workload;
use crate::TestIndex;

/// The part of a budget that tests at risk can take. The rest goes to those that waited longest.
const AT_RISK_SHARE: f64 = 0.75;

/// How much testing is allowed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Budget {
    /// On the wall clock, from the start of the first test.
    Seconds(f64),
    /// Of the time that all tests take; above 0, and at most 1.
    Share(f64),
}

/// Text that is not a budget.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("write a time such as 90s, 2m or 1m30s, or a share from above 0% to 100%")]
pub struct BudgetError;

impl FromStr for Budget {
    type Err = BudgetError;

    fn from_str(text: &str) -> Result<Self, BudgetError> {
        let text = text.to_lowercase().replace(' ', "");
        if let Some(percent) = text.strip_suffix('%') {
            let percent =
                percent.parse().ok().filter(|&percent: &f64| percent > 0.0 && percent <= 100.0);
            return percent.map(|percent| Self::Share(percent / 100.0)).ok_or(BudgetError);
        }
        let (mut rest, mut seconds) = (text.as_str(), 0.0);
        while !rest.is_empty() {
            let (number, tail) = rest.split_at(rest.find(char::is_alphabetic).ok_or(BudgetError)?);
            let (unit, tail) =
                tail.split_at(tail.find(|c: char| !c.is_alphabetic()).unwrap_or(tail.len()));
            let factor = match unit {
                "ms" => 0.001,
                "s" | "sec" => 1.0,
                "m" | "min" => 60.0,
                "h" => 3600.0,
                _ => return Err(BudgetError),
            };
            seconds += factor
                * number.parse().ok().filter(|&number: &f64| number >= 0.0).ok_or(BudgetError)?;
            rest = tail;
        }
        (seconds > 0.0 && seconds.is_finite()).then_some(Self::Seconds(seconds)).ok_or(BudgetError)
    }
}

/// The tests that compete for a budget.
#[derive(Debug, Clone, Copy)]
pub struct Claims<'a> {
    /// They run whatever they cost.
    pub always: &'a [TestIndex],
    /// Tests that there is a reason to suspect, best first.
    pub at_risk: &'a [TestIndex],
    /// All tests that may run, best first.
    pub candidates: &'a [TestIndex],
    /// By test, the number of runs since it last ran.
    pub idle_runs: &'a [usize],
}

impl Workload {
    /// The tests that fit in `seconds` of work, most urgent first. Never none, if any may run.
    pub fn fit(&self, seconds: f64, claims: Claims) -> Vec<TestIndex> {
        let mut basket = Basket::new(self, seconds);
        let mut longest_idle = claims.candidates.to_vec();
        longest_idle.sort_by_key(|&test| std::cmp::Reverse(claims.idle_runs[test as usize]));

        claims.always.iter().for_each(|&test| basket.add(test, f64::INFINITY));
        // A test too long for the part that rotates would otherwise wait for ever.
        let rounds = self.total() / (seconds * (1.0 - AT_RISK_SHARE));
        let fits = |&test: &TestIndex| {
            basket.price(&self.with_needs(test, &basket.taken)) <= seconds - basket.spent
        };
        let overdue = longest_idle
            .iter()
            .copied()
            .take_while(|&test| claims.idle_runs[test as usize] as f64 > rounds);
        if let Some(test) = overdue.into_iter().find(fits) {
            basket.add(test, seconds);
        }
        let reserved = basket.tests.len();
        for &test in claims.at_risk {
            if basket.spent < AT_RISK_SHARE * seconds {
                basket.add(test, seconds);
            }
        }
        basket.tests.rotate_left(reserved);
        longest_idle.iter().for_each(|&test| basket.add(test, seconds));
        if let (Some(&best), true) = (longest_idle.first(), basket.tests.is_empty()) {
            basket.add(*claims.at_risk.first().unwrap_or(&best), f64::INFINITY);
        }
        basket.tests
    }

    /// Those of `tests` that fit in `seconds` when taken in order, with all that they need.
    pub fn fill(&self, seconds: f64, tests: impl IntoIterator<Item = TestIndex>) -> Vec<TestIndex> {
        let mut basket = Basket::new(self, seconds);
        tests.into_iter().for_each(|test| basket.add(test, seconds));
        basket.tests
    }
}

struct Basket<'a> {
    workload: &'a Workload,
    tests: Vec<TestIndex>,
    taken: Vec<bool>,
    is_set_up: Vec<bool>,
    spent: f64,
    /// Allows for rounding, so that a budget of 100% holds every test.
    slack: f64,
}

impl<'a> Basket<'a> {
    fn new(workload: &'a Workload, seconds: f64) -> Self {
        let (taken, is_set_up) =
            (vec![false; workload.jobs.len()], vec![false; workload.setups.len()]);
        Self { workload, tests: Vec::new(), taken, is_set_up, spent: 0.0, slack: seconds * 1e-9 }
    }

    fn price(&self, tests: &[TestIndex]) -> f64 {
        let jobs = || tests.iter().map(|&test| self.workload.job(test));
        let mut setups: Vec<usize> =
            jobs().flat_map(|job| &job.setups).map(|&setup| setup as usize).collect();
        setups.sort_unstable();
        setups.dedup();
        let fresh = setups.into_iter().filter(|&setup| !self.is_set_up[setup]);
        jobs().map(|job| job.cost).chain(fresh.map(|setup| self.workload.setups[setup])).sum()
    }

    fn add(&mut self, test: TestIndex, limit: f64) {
        let needed = self.workload.with_needs(test, &self.taken);
        let price = self.price(&needed);
        if self.spent + price > limit + self.slack {
            return;
        }
        self.spent += price;
        for &test in &needed {
            self.taken[test as usize] = true;
            self.workload
                .job(test)
                .setups
                .iter()
                .for_each(|&setup| self.is_set_up[setup as usize] = true);
        }
        self.tests.extend(needed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::running::Job;

    #[test]
    fn budgets_are_read_as_people_write_them() {
        for (text, seconds) in
            [("90s", 90.0), ("1m30s", 90.0), ("1.5 MIN", 90.0), ("250ms", 0.25), ("1h", 3600.0)]
        {
            assert_eq!(text.parse(), Ok(Budget::Seconds(seconds)), "{text}");
        }
        assert_eq!("20 %".parse(), Ok(Budget::Share(0.2)));
        for text in ["", "90", "0s", "-5s", "0%", "120%", "nan%", "infs", "5 days", "1m30"] {
            assert_eq!(text.parse::<Budget>(), Err(BudgetError), "{text}");
        }
    }

    #[test]
    fn shared_set_up_is_charged_once() {
        let jobs = vec![Job { cost: 1.0, setups: vec![0], ..Job::default() }; 4];
        assert_eq!(Workload { jobs, setups: vec![2.0] }.fill(4.5, [3, 2, 1, 0]), [3, 2]);
    }

    #[test]
    fn every_test_gets_its_turn_though_the_same_ones_stay_at_risk() {
        let costs = [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.5, 0.5, 0.5, 3.5];
        let workload = Workload {
            jobs: costs.map(|cost| Job { cost, ..Job::default() }).into(),
            setups: Vec::new(),
        };
        let (all, mut idle_runs, mut turns): (Vec<u32>, _, _) =
            (workload.tests().collect(), [0; 10], [0; 10]);
        for _ in 0..20 {
            let tests = workload.fit(
                4.0,
                Claims { always: &[], at_risk: &all[..5], candidates: &all, idle_runs: &idle_runs },
            );
            assert!(tests.iter().map(|&test| costs[test as usize]).sum::<f64>() <= 4.0);
            idle_runs.iter_mut().for_each(|runs| *runs += 1);
            tests.iter().for_each(|&test| {
                (idle_runs[test as usize], turns[test as usize]) = (0, turns[test as usize] + 1)
            });
        }
        assert!(turns.iter().all(|&count| count > 0), "{turns:?}");
        assert!(turns[0] >= 18, "{turns:?}");
    }

    #[test]
    fn tests_that_always_run_ignore_the_budget() {
        let workload =
            Workload { jobs: vec![Job { cost: 5.0, ..Job::default() }; 3], setups: Vec::new() };
        let claims =
            Claims { always: &[2], at_risk: &[0], candidates: &[0, 1, 2], idle_runs: &[0; 3] };
        assert_eq!(workload.fit(1.0, claims), [2]);
        assert_eq!(workload.fit(10.0, claims), [0, 2]);
    }
}
