//! Counts the work of one split's steps, from the Gram stage on.
//!
//! The powers follow from the algorithms. The factors were fitted to studies of 180 to 11,000
//! recordings, and `tests/peers/run plans` shows how well they hold.

use nnksc_estimator::{Blend, Dataset, Fit, Fold, MAX_SHAPE_LANDMARKS, Settings};
use nnksc_eval::baselines::Baseline;
use nnksc_eval::{CrossValidation, Tunable};

use crate::work::Work;

/// Training usually stalls after about so many iterations.
const USUAL_ITERATIONS: usize = 7;
/// The default model has about so many features.
const FEATURES: f64 = 6_000.0;
/// A labeller moves through a take in steps of about so many frames, and learns from so many steps.
const USUAL_STEP_FRAMES: usize = 4;
const MAX_LABELLER_EXAMPLES: usize = 3000;
/// Products of matrices are shared among threads by so many rows.
const ROWS_PER_TASK: usize = 256;

#[derive(Clone, Copy)]
pub struct SplitForecast<'a> {
    pub dataset: &'a Dataset,
    pub fold: &'a Fold,
    pub settings: &'a Settings,
    pub view_names: &'a [String],
    /// Whether it is the default model.
    pub has_space: bool,
    /// The samples' mean length. It is `None` where only their distances are known.
    pub frames: Option<f64>,
    /// The number of splits that share the threads.
    pub splits: usize,
}

impl SplitForecast<'_> {
    /// Fitting the default model's space and placing the training rows in it, or else choosing the
    /// views' weights and σ.
    pub fn blend(self) -> Work {
        let fitted = self.fold.fitted.len();
        if self.has_space {
            return self.by_rows(self.space() + self.placing(self.fold.seen().len() - fitted));
        }
        let rows = fitted.min(CrossValidation::MAX_ROWS);
        let mut work = Work::default();
        if Blend::weighs(self.view_names) {
            work = Work::cells((25 + 3 * self.view_names.len()) as f64 * square(rows));
        }
        if Blend::chooses_sigma(self.dataset, self.settings) {
            work += (eigen(rows) + self.kernel(rows) + cross_validation(rows)) * 3.0;
        }
        work.shared(self.splits)
    }

    /// The Gram map of a fit.
    pub fn gram(self, fit: Fit) -> Work {
        let rows = self.fold.rows(fit).len();
        match self.has_space {
            true => self.by_rows(self.whitening(fit) + Work::cells(5.0 * square(rows))),
            false => (eigen(rows) + Work::of_storing(1, 0)).shared(self.splits * self.fits().len()),
        }
    }

    /// The fits that have a Gram map of their own.
    pub fn fits(self) -> &'static [Fit] {
        let has_two = self.fold.fitted.len() > self.fold.split.train.len()
            || self.has_space && !self.fold.extra_rows().is_empty();
        if has_two { &[Fit::Tuning, Fit::Final] } else { &[Fit::Final] }
    }

    /// Fitting the default model's whitenings again, where they are no longer in memory.
    pub fn whitenings(self, fits: &[Fit]) -> Work {
        self.by_rows(fits.iter().map(|&fit| self.whitening(fit)).sum())
    }

    pub fn train(self) -> Work {
        let Self { fold, settings, .. } = self;
        let (params, has_labels) = (&settings.params, self.dataset.labels.is_some());
        let (train, fitted) = (fold.split.train.len(), fold.fitted.len());
        let extra = fold.extra_rows().len();
        let iterations = match self.has_space && has_labels {
            true => 1,
            false => USUAL_ITERATIONS.min(params.max_iterations),
        };
        let tuning =
            iteration(train, fold.extra_train.len()) * (iterations * params.restarts) as f64;
        let mut learning = tuning.shared(self.splits * params.restarts);
        if fitted > train || !fold.extra_tune.is_empty() {
            learning += (iteration(fitted, extra) * iterations as f64).shared(self.splits);
        }
        if has_labels && !self.has_space {
            let Tunable { size, sparsity, label_weight } = settings.tunable;
            let rivals =
                2 * [size, sparsity, label_weight].into_iter().filter(|&open| open).count();
            let candidates = if rivals > 0 { rivals + 1 } else { 0 };
            let choosing = cross_validation(fitted.min(CrossValidation::MAX_ROWS));
            learning += (choosing * candidates as f64).shared(self.splits * candidates);
        }
        let kernels = self.training_kernels() + self.kernel_rows(extra, fitted);
        learning + self.by_rows(kernels + Work::of_storing(1, 0))
    }

    /// Placing the test rows in the default model's space, which may have to be fitted again.
    pub fn place_tested(self, has_fitted_space: bool) -> Work {
        let fitting = if has_fitted_space { Work::default() } else { self.space() };
        self.by_rows(fitting + self.placing(self.fold.split.test.len()))
    }

    /// Coding and scoring the test rows.
    pub fn score(self) -> Work {
        let coding = Work::cells(500.0 * self.fold.split.test.len() as f64);
        let kernels = self.kernel(self.fold.fitted.len()) + self.tested_rows();
        self.by_rows(kernels + coding + Work::of_storing(1, 0))
    }

    /// One of `all` the baselines. Those that need kernels share them.
    pub fn baseline(self, baseline: Baseline, all: &[Baseline]) -> Work {
        let fitted = self.fold.fitted.len();
        let work = if baseline.needs_kernel() {
            let sharers = all.iter().filter(|other| other.needs_kernel()).count().max(1);
            let fitting = (12.0 + 1.5 * self.settings.params.restarts as f64) * square(fitted);
            (self.training_kernels() + self.tested_rows()) * (sharers as f64).recip()
                + Work::cells(fitting)
        } else {
            Work::cells((fitted * (self.fold.tune().len() + self.fold.split.test.len())) as f64)
        };
        (work + Work::of_storing(1, 0)).shared(self.splits * all.len())
    }

    /// Refitting the split to so many labellings, for a permutation test.
    pub fn refits(self, labellings: usize) -> Work {
        let rows = self.fold.fitted.len();
        let kernels = self.kernel(rows) + self.tested_rows();
        let learning = iteration(rows, 0) * 3.0;
        let (once, each) = match self.has_space {
            true => (
                self.space() + self.placing(self.fold.split.test.len()),
                self.whitening(Fit::Final) * 0.5 + kernels + learning,
            ),
            false => (eigen(rows) + kernels, learning),
        };
        once + (each * labellings as f64).shared(labellings)
    }

    /// Making the split's whole model, with a labeller that learns from takes of so many frames in
    /// all, and labelling the held-out ones.
    pub fn timelines(self, take_frames: usize) -> Work {
        let examples = (take_frames / USUAL_STEP_FRAMES).min(MAX_LABELLER_EXAMPLES);
        let regression = Work::flops((2000.0 + examples as f64 / 3.0) * square(examples));
        let filtering = Work::cells(300.0 * take_frames as f64);
        let fitted = self.fold.fitted.len();
        let model = self.kernel(fitted) + eigen(fitted.min(MAX_SHAPE_LANDMARKS));
        let bouts = self.placing(self.fold.split.test.len()) + self.tested_rows();
        self.by_rows(regression + filtering + model + bouts * 2.0)
    }

    fn by_rows(self, work: Work) -> Work {
        work.shared(self.splits * self.fold.fitted.len().div_ceil(ROWS_PER_TASK))
    }

    /// Drawing the features, embedding the shapes, and the distances among the references.
    fn space(self) -> Work {
        let references = self.fold.fitted.len();
        let drawing = Work::cells(if self.frames.is_some() { 3e6 } else { 0.0 });
        drawing + eigen(references.min(MAX_SHAPE_LANDMARKS)) + self.placing(references)
    }

    /// Some samples' features, and their distances to the references.
    fn placing(self, samples: usize) -> Work {
        let references = self.fold.fitted.len() as f64;
        let features = self.frames.map(|frames| {
            Work::cells(1.2e4 + 300.0 * frames) + Work::flops(0.7 * FEATURES * references)
        });
        (features.unwrap_or_default() + Work::cells(3.0 * references)) * samples as f64
    }

    fn has_whitening(self) -> bool {
        self.has_space && self.dataset.labels.is_some()
    }

    fn whitening(self, fit: Fit) -> Work {
        if !self.has_whitening() {
            return Work::default();
        }
        let rows = self.fold.rows(fit).len();
        let beside = if fit == Fit::Final { self.fold.extra_rows().len() } else { 0 };
        (Work::flops((4 * rows + 2 * beside) as f64) + Work::cells(8.0)) * square(rows)
    }

    /// The kernels of the train rows, of the tune rows against them, and of the final fit.
    fn training_kernels(self) -> Work {
        let of_fits = self.fits().iter().map(|&fit| self.kernel(self.fold.rows(fit).len()));
        of_fits.sum::<Work>()
            + self.kernel_rows(self.fold.tune().len(), self.fold.split.train.len())
    }

    fn tested_rows(self) -> Work {
        self.kernel_rows(self.fold.split.test.len(), self.fold.fitted.len())
    }

    /// The kernel among training rows. About half of its eigenvectors are clipped, but none in a space.
    fn kernel(self, rows: usize) -> Work {
        let clipping = if self.has_space { 0.0 } else { rows as f64 };
        (Work::flops(clipping) + Work::cells(3.0)) * square(rows)
    }

    /// Some samples' kernel values against the training rows.
    fn kernel_rows(self, samples: usize, rows: usize) -> Work {
        let products = match self.has_space {
            true if self.has_whitening() => 4.0,
            true => 0.0,
            false => 2.0,
        };
        (Work::flops(products * rows as f64) + Work::cells(4.0)) * (samples * rows) as f64
    }
}

fn square(rows: usize) -> f64 {
    (rows as f64).powi(2)
}

/// A Gaussian kernel with its eigenvectors.
fn eigen(rows: usize) -> Work {
    (Work::flops(6.5 * rows as f64) + Work::cells(8.0)) * square(rows)
}

/// Coding the samples and updating the atoms once, with `extra` samples beside the landmarks.
fn iteration(rows: usize, extra: usize) -> Work {
    Work::cells(2.0 * square(rows) + 500.0 * rows as f64 + (2 * rows * extra) as f64)
}

/// Four folds of two iterations.
fn cross_validation(rows: usize) -> Work {
    iteration(rows * 3 / 4, 0) * 8.0
}
