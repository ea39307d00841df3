//! How far a running task has come. Some steps take minutes, so between them the time counts.

/// A task that overruns its time is still taken to have this share of that time left.
const LEAST_LEFT: f64 = 0.1;

#[derive(Default)]
pub struct Pace {
    steps: u64,
    /// The seconds that the task is expected to take.
    pub expected: Option<f64>,
    steps_done: u64,
    /// The second at which the latest step was seen.
    last_step_at: f64,
    share_done: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outlook {
    /// It never falls, also when the estimate grows.
    pub share_done: f64,
    /// It is `None` once the task has overrun its time.
    pub seconds_left: Option<f64>,
}

impl Pace {
    pub fn new(steps: u64) -> Self {
        Self { steps, ..Self::default() }
    }

    /// The outlook after so many steps and seconds. It takes a first step, or an expected time.
    pub fn outlook(&mut self, steps_done: u64, seconds: f64) -> Option<Outlook> {
        if steps_done > self.steps_done {
            (self.steps_done, self.last_step_at) = (steps_done, seconds);
        }
        let total = self.total_seconds()?;
        let by_time = seconds / (seconds + (total - seconds).max(LEAST_LEFT * total));
        // With no expected time, as for a download, only the step that is under way is filled in.
        let most = if self.expected.is_some() { 1.0 } else { self.share_of(self.steps_done + 1) };
        self.share_done =
            self.share_done.max(self.share_of(self.steps_done)).max(by_time.min(most));
        let seconds_left = (total >= seconds).then_some(total - seconds);
        Some(Outlook { share_done: self.share_done, seconds_left })
    }

    fn share_of(&self, steps: u64) -> f64 {
        (steps as f64 / self.steps as f64).min(1.0)
    }

    /// Steps that run side by side end together, so the first few say little about the pace. They
    /// take over from the expected time as the first half is done.
    fn total_seconds(&self) -> Option<f64> {
        let share = self.share_of(self.steps_done);
        let at_this_pace = (self.steps_done > 0).then(|| self.last_step_at / share);
        let (Some(paced), Some(expected)) = (at_this_pace, self.expected) else {
            return at_this_pace.or(self.expected);
        };
        let weight = (2.0 * share).min(1.0);
        Some(paced.powf(weight) * expected.powf(1.0 - weight))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_long_step_moves_with_the_time_and_never_claims_to_be_done() {
        let mut pace = Pace { expected: Some(30.0), ..Pace::new(1) };
        assert_eq!(
            pace.outlook(0, 15.0),
            Some(Outlook { share_done: 0.5, seconds_left: Some(15.0) })
        );
        let [late, later] = [40.0, 80.0].map(|seconds| pace.outlook(0, seconds).unwrap());
        assert!(late.share_done < later.share_done && later.share_done < 1.0);
        assert_eq!(late.seconds_left, None);
    }

    #[test]
    fn slow_steps_lengthen_the_time_left_but_take_nothing_back() {
        let mut pace = Pace { expected: Some(10.0), ..Pace::new(4) };
        let before = pace.outlook(0, 9.0).unwrap();
        assert_eq!(pace.outlook(2, 10.0), Some(Outlook { seconds_left: Some(10.0), ..before }));
    }

    #[test]
    fn without_an_expected_time_a_stalled_task_stands_still() {
        let mut pace = Pace::new(1000);
        assert_eq!(pace.outlook(0, 5.0), None);
        assert_eq!(pace.outlook(250, 10.0).unwrap().seconds_left, Some(30.0));
        assert_eq!(
            pace.outlook(250, 500.0),
            Some(Outlook { share_done: 0.251, seconds_left: None })
        );
    }
}
