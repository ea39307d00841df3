//! Resolved settings by their keys, as cache keys and model files hold them.

use nnksc_coding::Params;
use nnksc_estimator::Segmenting;
use nnksc_eval::{Protocol, baselines};
use nnksc_gram::Bandwidth;
use nnksc_segment::{Cutting, Preparation};

use crate::manifest::InputSettings;
use crate::sections::association::Association;
use crate::sections::data::Reading;
use crate::sections::distance::MatrixFormat;
use crate::sections::{
    Sections, data, distance, evaluate, gram, key_values_of, model, prepare, segment,
};
use crate::setting::KeyValues;

/// Equal settings have one description, however they were written, and unequal ones never do.
pub trait Describe {
    fn describe(&self) -> KeyValues;
}

/// Implements [`Describe`] for settings that fill one section.
macro_rules! describe {
    ($($settings:ty => $section:ident: $fill:expr,)*) => {
        $(impl Describe for $settings {
            fn describe(&self) -> KeyValues {
                let fill: fn(&Self) -> _ = $fill;
                key_values_of(stringify!($section), &fill(self))
            }
        })*
    };
}

describe! {
    Reading => data: data::Section::of_reading,
    Preparation => prepare: prepare::Section::of_preparation,
    Cutting => segment: |&cutting| segment::Section::of_cutting(cutting),
    Segmenting => segment: segment::Section::of_segmenting,
    MatrixFormat => distance: distance::Section::of_matrix_format,
    Bandwidth => gram: |&bandwidth| gram::Section::of_bandwidth(bandwidth),
    Params => model: model::Section::of_params,
    Protocol => evaluate: |&protocol| evaluate::Section::of_protocol(protocol),
    baselines::Settings => baselines: |&settings| evaluate::BaselinesSection::of_settings(settings),
}

impl Describe for InputSettings {
    fn describe(&self) -> KeyValues {
        let Self { reading, preparation, segmenting } = self;
        let sections = Sections {
            data: data::Section::of_reading(reading),
            prepare: prepare::Section::of_preparation(preparation),
            segment: segment::Section::of_segmenting(segmenting),
            ..Sections::default()
        };
        sections.key_values()
    }
}

impl Describe for Association {
    fn describe(&self) -> KeyValues {
        let (association, reduced, ngpca) = self.sections();
        Sections { association, reduced, ngpca, ..Sections::default() }.key_values()
    }
}

/// The description of [`Params`] in three parts. The first two act on a training only through the
/// atoms and the label weight that they give each class.
pub struct ParamKeys {
    pub size: KeyValues,
    pub label_weight: KeyValues,
    pub others: KeyValues,
}

impl ParamKeys {
    pub fn new(params: &Params) -> Self {
        use std::mem::take;
        let mut others = model::Section::of_params(params);
        let size = model::Section {
            atom_share: take(&mut others.atom_share),
            atoms_per_class: take(&mut others.atoms_per_class),
            atoms: take(&mut others.atoms),
            ..Default::default()
        };
        let label_weight = model::Section {
            alpha: take(&mut others.alpha),
            beta: take(&mut others.beta),
            ..Default::default()
        };
        let [size, label_weight, others] =
            [size, label_weight, others].map(|model| key_values_of("model", &model));
        Self { size, label_weight, others }
    }
}
