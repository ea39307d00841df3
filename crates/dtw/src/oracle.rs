//! The recurrence written plainly, as the reference that the kernel is tested against.
//! It shares no code with the kernel, not even the band.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, ArrayView2, s};
use nnksc_core::Cost;

use crate::settings::{Settings, Warping};

/// The cost of the cheapest path between two series of frames × channels.
pub fn cost(a: ArrayView2<f64>, b: ArrayView2<f64>, settings: Settings) -> Cost {
    let radius = settings.radius.map(|radius| radius.frames(a.nrows().max(b.nrows())));
    Cost(match settings.warping {
        Warping::Dependent => one_path(a, b, radius),
        Warping::Independent => (0..a.ncols())
            .map(|channel| {
                one_path(
                    a.slice(s![.., channel..=channel]),
                    b.slice(s![.., channel..=channel]),
                    radius,
                )
            })
            .sum(),
    })
}

fn one_path(a: ArrayView2<f64>, b: ArrayView2<f64>, radius: Option<usize>) -> f64 {
    let (n, m) = (a.nrows(), b.nrows());
    let mut total = Array2::from_elem((n + 1, m + 1), f64::INFINITY);
    total[[0, 0]] = 0.0;
    for i in 0..n {
        for j in 0..m {
            let widening = if i > j { n.saturating_sub(m) } else { m.saturating_sub(n) };
            if radius.is_some_and(|radius| i.abs_diff(j).saturating_sub(widening) > radius) {
                continue;
            }
            let before = total[[i, j]].min(total[[i, j + 1]]).min(total[[i + 1, j]]);
            total[[i + 1, j + 1]] = step(a.row(i), b.row(j)) + before;
        }
    }
    total[[n, m]]
}

/// The best match of a query anywhere in a take: its cost and its frames. Of equal matches it gives
/// the one that ends first. Going back from there, a diagonal step is preferred, and then one that
/// stays on the take's frame.
pub fn best_match(query: ArrayView2<f64>, take: ArrayView2<f64>) -> (Cost, Range<usize>) {
    let (n, m) = (query.nrows(), take.nrows());
    let mut total = Array2::from_elem((n + 1, m + 1), f64::INFINITY);
    total.row_mut(0).fill(0.0);
    for i in 0..n {
        for j in 0..m {
            let before = total[[i, j]].min(total[[i, j + 1]]).min(total[[i + 1, j]]);
            total[[i + 1, j + 1]] = step(query.row(i), take.row(j)) + before;
        }
    }
    let by_total = |a: &[usize; 2], b: &[usize; 2]| total[*a].total_cmp(&total[*b]);
    let last = (1..=m).map(|j| [n, j]).min_by(by_total).expect("the take has a frame");
    let [mut i, mut j] = last;
    while i > 1 {
        let before = [[i - 1, j - 1], [i - 1, j], [i, j - 1]];
        [i, j] = before.into_iter().min_by(by_total).expect("there are three");
    }
    (Cost(total[last]), j - 1..last[1])
}

fn step(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    a.iter().zip(b).map(|(x, y)| (x - y).powi(2)).sum()
}
