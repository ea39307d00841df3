//! Measures the kernel on one thread, beside the most that this processor does of its arithmetic.

use std::hint::black_box;
use std::time::Instant;

use ndarray::Array2;
use nnksc_core::{Block, Seed, Silent};
use nnksc_dtw::{Level, Precision, Settings, distances, work};
use pulp::{Simd, WithSimd};
use rand::RngExt;

/// Enough rounds for the clock and the start of the loop not to count.
const ROUNDS: usize = 20_000_000;

/// Chains that do not wait on each other, with no loads: so many multiply-adds a round, and so many
/// additions and minima, of which there are as many.
struct Mix<const FUSED: usize, const OTHERS: usize>;

impl<const FUSED: usize, const OTHERS: usize> WithSimd for Mix<FUSED, OTHERS> {
    /// The numbers in a vector.
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> usize {
        let step = black_box(simd.splat_f64s(1e-9));
        let mut sums = black_box([step; FUSED]);
        let mut others = black_box([step; OTHERS]);
        for _ in 0..ROUNDS {
            for sum in &mut sums {
                *sum = simd.mul_add_f64s(step, step, *sum);
            }
            for other in &mut others {
                *other = simd.min_f64s(simd.add_f64s(*other, step), step);
            }
        }
        black_box((sums, others));
        S::F64_LANES
    }
}

/// The best of five runs, in 1e9 a second of what `work` counts.
fn best_rate(work: impl Fn() -> f64) -> f64 {
    let rate = |_| {
        let start = Instant::now();
        work() / start.elapsed().as_secs_f64() / 1e9
    };
    (0..5).map(rate).fold(0.0, f64::max)
}

/// The processor's peak rate, where a round stands for so many `cells`.
fn peak<const FUSED: usize, const OTHERS: usize>(cells: f64) -> f64 {
    best_rate(|| cells * (ROUNDS * pulp::Arch::new().dispatch(Mix::<FUSED, OTHERS>)) as f64)
}

/// The series of one measurement, and the processor's peak rate for their mix of operations.
struct Case {
    count: usize,
    frames: usize,
    channels: usize,
    peak: f64,
}

fn main() {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()
        .expect("it is the first");
    println!("The kernel alone at {}, in 1e9 cells a second", Level::fastest());
    // A cell of one channel is two multiply-adds and two minima. Of several, it is a multiply-add
    // for each, two additions and two minima.
    let cases = [
        Case { count: 200, frames: 256, channels: 1, peak: peak::<10, 5>(5.0) },
        Case { count: 200, frames: 144, channels: 9, peak: peak::<9, 2>(1.0) },
        Case { count: 64, frames: 200, channels: 60, peak: peak::<12, 1>(12.0 / 60.0) },
    ];
    for Case { count, frames, channels, peak } in cases {
        let mut random = Seed(0).generator();
        let noise = |_| Array2::from_shape_simple_fn((frames, channels), || random.random::<f64>());
        let arrays: Vec<_> = (0..2 * count).map(noise).collect();
        let series: Vec<_> = arrays.iter().map(|array| array.view()).collect();
        let block = Block::Rectangle {
            rows: (0..count / 2).collect(),
            columns: (count..2 * count).collect(),
        };
        let [double, single] = [Precision::F64, Precision::F32].map(|precision| {
            let settings = Settings { precision, ..Settings::default() };
            best_rate(|| {
                distances(&series, &block, settings, Level::fastest(), &Silent)
                    .map_or(0.0, |_| work(&series, &block) as f64)
            })
        });
        println!(
            "  {frames} × {channels}: {double:.2} of a peak of {peak:.2} ({:.0}%); with f32, {single:.2}",
            100.0 * double / peak
        );
    }
}
