//! An amount of computation, and the speed of this machine.

use std::hint::black_box;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul};
use std::sync::LazyLock;
use std::time::Instant;

use ndarray::Array2;
use nnksc_core::DistanceRows;
use nnksc_gram::{Bandwidth, GramMap, dense};

/// The calibration's matrices have so many rows. That is too few to be shared among threads.
const CALIBRATION_ROWS: usize = 192;
const CALIBRATION_ROUNDS: usize = 9;

/// Processors differ far more in their vector units than in all else, so there are two measures.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Work {
    /// Additions and multiplications, as in a product of matrices.
    flops: f64,
    /// Other work, in units of what one cell of a Gaussian kernel takes.
    cells: f64,
}

impl Work {
    pub(crate) fn flops(flops: f64) -> Self {
        Self { flops, cells: 0.0 }
    }

    pub(crate) fn cells(cells: f64) -> Self {
        Self { flops: 0.0, cells }
    }

    /// Writing some files that hold so many numbers in all.
    pub fn of_storing(files: usize, numbers: u64) -> Self {
        Self::cells(3e4 * files as f64 + 0.5 * numbers as f64)
    }

    /// One thread's share, where the work falls into so many tasks.
    pub(crate) fn shared(self, tasks: usize) -> Self {
        self * (threads_for(tasks) as f64).recip()
    }

    /// The first call calibrates.
    pub fn seconds(self) -> f64 {
        static RATES: LazyLock<Rates> = LazyLock::new(Rates::measure);
        self.flops * RATES.seconds_per_flop + self.cells * RATES.seconds_per_cell
    }
}

/// How many threads really work at once on so many tasks.
pub(crate) fn threads_for(tasks: usize) -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    tasks.clamp(1, rayon::current_num_threads().min(*CORES))
}

impl Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { flops: self.flops + other.flops, cells: self.cells + other.cells }
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul<f64> for Work {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { flops: self.flops * factor, cells: self.cells * factor }
    }
}

impl Sum for Work {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

struct Rates {
    seconds_per_flop: f64,
    seconds_per_cell: f64,
}

impl Rates {
    fn measure() -> Self {
        let square = Array2::from_shape_fn((CALIBRATION_ROWS, CALIBRATION_ROWS), |(a, b)| {
            a.abs_diff(b) as f64
        });
        let distances = DistanceRows::new(square.clone());
        let map = GramMap::euclidean(&distances, None, Bandwidth::default())
            .expect("points on a line have a kernel");
        let product =
            least_seconds(CALIBRATION_ROUNDS, || dense::product(square.view(), square.view()));
        let kernel = least_seconds(CALIBRATION_ROUNDS, || map.train_kernel(&distances));
        let cells = square.len() as f64;
        Self {
            seconds_per_flop: product / (2.0 * cells * CALIBRATION_ROWS as f64),
            seconds_per_cell: kernel / cells,
        }
    }
}

/// The time of the best round, which was neither cold nor interrupted.
pub(crate) fn least_seconds<T>(rounds: usize, work: impl Fn() -> T) -> f64 {
    let time = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    };
    (0..rounds).map(time).fold(f64::INFINITY, f64::min)
}
