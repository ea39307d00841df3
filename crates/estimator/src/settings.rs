//! All that a fit depends on, beside its data and its seed.

use nnksc_coding::Params;
use nnksc_core::{Channel, Error};
use nnksc_dtw::{Precision, Radius, Warping};
use nnksc_eval::Tunable;
use nnksc_gram::Bandwidth;
use nnksc_segment::{Normalize, Treatment};

use crate::fault::{Fault, Setting};
use crate::landmarks::Landmarks;
use crate::views::{self, FEATURE_VIEW, SHAPE_VIEWS, View};

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub views: ViewChoice,
    /// Without one, each view keeps the precision that its name gives it.
    pub precision: Option<Precision>,
    pub bandwidth: Bandwidth,
    /// Whether cross-validation may choose the scale of σ. It needs labels to do so.
    pub tunes_sigma: bool,
    pub landmarks: Landmarks,
    pub params: Params,
    /// The parameters that cross-validation may choose. It needs labels to do so.
    pub tunable: Tunable,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ViewChoice {
    /// The default model, or whatever views an imported matrix has.
    Usual,
    /// With no weights given, they are learned.
    Named { names: Vec<String>, weights: Vec<f64> },
    /// One view of every frame, whose distances are used as they are.
    Single { normalize: Normalize, warping: Warping, radius: Option<Radius> },
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            views: ViewChoice::Usual,
            precision: None,
            bandwidth: Bandwidth::default(),
            tunes_sigma: true,
            landmarks: Landmarks::AsNeeded,
            params: Params::default(),
            tunable: Tunable { size: true, sparsity: true, label_weight: true },
        }
    }
}

impl Settings {
    /// The single view. Where the views are several, it is plain DTW.
    pub fn single_view(&self) -> View {
        let mut view = View::default();
        if let ViewChoice::Single { normalize, warping, radius } = self.views {
            view.treatment = Treatment { normalize, ..Treatment::default() };
            view.dtw = nnksc_dtw::Settings { warping, radius, ..view.dtw };
        }
        view.in_precision(self.precision)
    }

    /// The weights that the user gave the views, if any.
    pub fn view_weights(&self) -> &[f64] {
        match &self.views {
            ViewChoice::Named { weights, .. } => weights,
            ViewChoice::Usual | ViewChoice::Single { .. } => &[],
        }
    }

    /// Whether a study with these views gets the default model's space, and no blend of them.
    /// Without recordings, the distances between features must be among the views.
    pub fn has_space(&self, view_names: &[String], has_recordings: bool) -> bool {
        let needed = SHAPE_VIEWS.into_iter().chain((!has_recordings).then_some(FEATURE_VIEW));
        self.views == ViewChoice::Usual && view_names.iter().eq(needed)
    }

    /// Each view with its name. The single view's name is empty.
    pub fn named_views(&self, channels: &[Channel]) -> Result<Vec<(String, View)>, Fault> {
        let names = match &self.views {
            ViewChoice::Single { .. } => return Ok(vec![(String::new(), self.single_view())]),
            ViewChoice::Named { names, .. } => names.clone(),
            ViewChoice::Usual => SHAPE_VIEWS.map(str::to_owned).into(),
        };
        let with_view = |name: String| match View::of_name(&name, channels) {
            Some(view) => Ok((name, view.in_precision(self.precision))),
            None => {
                let error =
                    Error::new(format!("there is no view \"{name}\""), views::naming_hint());
                Err(Fault::in_setting(Setting::Views, error))
            }
        };
        names.into_iter().map(with_view).collect()
    }
}
