//! The memory that this machine has, and that some work takes.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// An array that counts takes longer than this to fill.
const SAMPLING_INTERVAL: Duration = Duration::from_millis(10);

/// It is the container's limit, if there is one.
pub fn machine_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let limit = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    (limit > 0).then_some(limit)
}

/// Measures how far the process's memory grows beyond what it was when the watch was made.
pub struct MemoryWatch {
    at_start: u64,
}

impl MemoryWatch {
    pub fn start() -> Self {
        Self { at_start: resident_bytes().unwrap_or(u64::MAX) }
    }

    /// Gives the result, and the peak of the growth. That is 0 where the system does not tell.
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> (T, u64) {
        let (working, until_done) = mpsc::channel::<()>();
        let sample = move || {
            let mut peak = None;
            while until_done.recv_timeout(SAMPLING_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                peak = peak.max(resident_bytes());
            }
            peak
        };
        thread::scope(|scope| {
            let sampler = thread::Builder::new().spawn_scoped(scope, sample);
            let result = work();
            drop(working);
            let peak = sampler.ok().and_then(|sampler| sampler.join().ok()?);
            (result, peak.unwrap_or(0).saturating_sub(self.at_start))
        })
    }
}

fn resident_bytes() -> Option<u64> {
    let (mut system, process) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), false, memory);
    Some(system.process(process)?.memory())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_that_is_freed_before_the_end_still_counts() {
        let ((), growth) = MemoryWatch::start().watch(|| {
            let _held = std::hint::black_box(vec![1_u8; 200_000_000]);
            thread::sleep(50 * SAMPLING_INTERVAL);
        });
        assert!((150_000_000..400_000_000).contains(&growth), "{growth}");
    }
}
