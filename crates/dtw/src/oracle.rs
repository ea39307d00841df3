//! The recurrence written plainly, as the reference that the kernel is tested against.
//! It shares no code with the kernel, not even the band.

use ndarray::{Array2, ArrayView2, s};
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
            let step: f64 = a.row(i).iter().zip(b.row(j)).map(|(x, y)| (x - y).powi(2)).sum();
            let before = total[[i, j]].min(total[[i, j + 1]]).min(total[[i + 1, j]]);
            total[[i + 1, j + 1]] = step + before;
        }
    }
    total[[n, m]]
}
