//! Who is in which class, and the ways in which their labels can be exchanged.

use ndarray::{Array2, ArrayViewMut1};
use nnksc_core::Seed;
use rand::RngExt;
use rand::seq::SliceRandom;
use serde::Serialize;

/// The independent units of a test, which are usually people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Design {
    /// How many are in both classes. Each of them can have its two labels swapped.
    pub paired: usize,
    /// How many are in the first class alone, and in the second alone. They trade labels.
    pub unpaired: [usize; 2],
}

impl Design {
    pub fn units(self) -> usize {
        self.paired + self.unpaired.iter().sum::<usize>()
    }

    /// How many independent differences the units give. A t has one degree of freedom fewer.
    pub(crate) fn contrasts(self) -> usize {
        self.paired + (self.units() - self.paired).saturating_sub(1)
    }

    /// How many labellings there are. The count is exact wherever they could all be tried.
    fn labellings(self) -> f64 {
        let [first, second] = self.unpaired;
        let (fewer, more) = (first.min(second), first.max(second));
        let choose = |ways: f64, taken: usize| ways * (more + taken) as f64 / taken as f64;
        (1..=fewer).fold(1.0, choose) * 2.0_f64.powf(self.paired as f64)
    }
}

/// The labellings that a test tries. Number 0 is the true one.
#[derive(Clone, Copy)]
pub(crate) struct Labellings {
    pub design: Design,
    pub count: usize,
    /// Whether they are all that there are, and not a random sample.
    pub is_exact: bool,
    seed: Seed,
}

impl Labellings {
    pub fn new(design: Design, at_most: usize, seed: Seed) -> Self {
        let is_exact = design.labellings() <= at_most as f64;
        let count = if is_exact { design.labellings() as usize } else { at_most };
        Self { design, count, is_exact, seed }
    }

    /// The smallest p that any data could give. Where swapping the classes is itself a labelling,
    /// that one always ties with the true one.
    pub fn least_p(self) -> f64 {
        let [first, second] = self.design.unpaired;
        let ties = if self.is_exact && first == second { 2.0 } else { 1.0 };
        ties / self.count as f64
    }

    /// Some labellings, as a row of signs each. A pair has 1 as it is and −1 when swapped. The
    /// unpaired follow, with −1 in the first class and 1 in the second.
    pub fn signs(self, numbers: std::ops::Range<usize>) -> Array2<f64> {
        let mut random = self.seed.derive(numbers.start).generator();
        let mut signs = Array2::ones((numbers.len(), self.design.units()));
        for (number, mut row) in numbers.zip(signs.rows_mut()) {
            let is_drawn = !self.is_exact && number > 0;
            self.enumerate(if is_drawn { 0 } else { number }, row.view_mut());
            if is_drawn {
                let row = row.as_slice_mut().expect("it is row-major");
                let (pairs, others) = row.split_at_mut(self.design.paired);
                pairs.fill_with(|| if random.random() { 1.0 } else { -1.0 });
                others.shuffle(&mut random);
            }
        }
        signs
    }

    /// Turns a row of ones into the labelling of that number. Its low bits swap the pairs, and the
    /// rest counts through the ways to choose the first class.
    fn enumerate(self, mut number: usize, mut row: ArrayViewMut1<f64>) {
        let Design { paired, unpaired: [mut first, mut second] } = self.design;
        for unit in 0..paired {
            row[unit] = if number.is_multiple_of(2) { 1.0 } else { -1.0 };
            number /= 2;
        }
        for unit in paired..row.len() {
            if first == 0 {
                break;
            }
            let rest = Design { paired: 0, unpaired: [first - 1, second] };
            if number == 0 || (number as f64) < rest.labellings() {
                row[unit] = -1.0;
                first -= 1;
            } else {
                number -= rest.labellings() as usize;
                second -= 1;
            }
        }
    }
}
