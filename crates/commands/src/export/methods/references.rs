//! The works that a methods paragraph can cite.

use std::collections::BTreeSet;

pub(super) struct Work {
    /// How the text names it.
    citation: &'static str,
    entry: &'static str,
}

pub(super) const SPARSE_CODING: Work = Work {
    citation: "Hosseini et al., 2016",
    entry: "Hosseini, B., Hülsmann, F., Botsch, M. and Hammer, B. (2016). Non-negative kernel \
            sparse coding for the analysis of motion data. International Conference on Artificial \
            Neural Networks (ICANN).",
};
pub(super) const CONVOLUTIONS: Work = Work {
    citation: "Dempster et al., 2023",
    entry: "Dempster, A., Schmidt, D. F. and Webb, G. I. (2023). Hydra: competing convolutional \
            kernels for fast and accurate time series classification. Data Mining and Knowledge \
            Discovery, 37, 1779–1805.",
};
pub(super) const SHAPELETS: Work = Work {
    citation: "Guillaume et al., 2022",
    entry: "Guillaume, A., Vrain, C. and Elloumi, W. (2022). Random dilated shapelet transform: a \
            new approach for time series shapelets. International Conference on Pattern \
            Recognition and Artificial Intelligence (ICPRAI).",
};
pub(super) const INTERVAL: Work = Work {
    citation: "Korn and Graubard, 1998",
    entry: "Korn, E. L. and Graubard, B. I. (1998). Confidence intervals for proportions with small \
            expected number of positive counts estimated from survey data. Survey Methodology.",
};
pub(super) const PERMUTATION_TEST: Work = Work {
    citation: "Ojala and Garriga, 2010",
    entry: "Ojala, M. and Garriga, G. C. (2010). Permutation tests for studying classifier \
            performance. Journal of Machine Learning Research, 11, 1833–1863.",
};

/// The works that have been cited.
#[derive(Default)]
pub(super) struct References {
    entries: BTreeSet<&'static str>,
}

impl References {
    /// Gives the citation, in its brackets.
    pub fn cite(&mut self, work: Work) -> String {
        self.entries.insert(work.entry);
        format!("({})", work.citation)
    }

    /// A paragraph for each work, by their first authors.
    pub fn list(self) -> String {
        Vec::from_iter(self.entries).join("\n\n")
    }
}
