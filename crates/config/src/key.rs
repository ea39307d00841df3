//! The keys that other crates point at in an error, or write into a manifest.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(&'static str);

macro_rules! keys {
    ($($constant:ident = $name:literal,)*) => {
        impl Key {
            $(pub const $constant: Self = Self($name);)*

            #[cfg(test)]
            pub(crate) const ALL: &[Self] = &[$(Self::$constant),*];
        }
    };
}

keys! {
    PRESET = "preset",
    DATA_PATH = "data.path",
    DATA_TRAIN = "data.train",
    DATA_TEST = "data.test",
    DATA_LABELS = "data.labels",
    DATA_GROUP = "data.group",
    DATA_RATE = "data.rate",
    DATA_RATES = "data.rates",
    DATA_NAME = "data.name",
    DATA_RENAME = "data.rename",
    DATA_ALIGN = "data.align",
    DATA_SENSORS = "data.sensors",
    DATA_SECTION = "data.section",
    DATA_ID = "data.id",
    DATA_VARIABLE = "data.variable",
    DATA_AXES = "data.axes",
    DATA_COLUMNS = "data.columns",
    DATA_ROWS_PER_FRAME = "data.rows_per_frame",
    DATA_CONFIDENCE = "data.confidence",
    PREPARE_CHANNELS = "prepare.channels",
    PREPARE_EXCLUDE = "prepare.exclude",
    PREPARE_POSITIONS = "prepare.positions",
    PREPARE_MAX_GAP = "prepare.max_gap",
    PREPARE_SKELETON = "prepare.skeleton",
    PREPARE_SMOOTH = "prepare.smooth",
    SEGMENT_BY = "segment.by",
    SEGMENT_TABLE = "segment.table",
    SEGMENT_COLUMNS = "segment.columns",
    SEGMENT_EVENTS = "segment.events",
    SEGMENT_CLOCK = "segment.clock",
    SEGMENT_UNLABELLED = "segment.unlabelled",
    SEGMENT_LENGTH = "segment.length",
    SEGMENT_STEP = "segment.step",
    SEGMENT_PERIOD = "segment.period",
    SEGMENT_OTHERWISE = "segment.otherwise",
    SEGMENT_LABELS = "segment.labels",
    VIEWS = "distance.views",
    WEIGHTS = "distance.weights",
    NORMALIZE = "distance.normalize",
    WARPING = "distance.warping",
    RADIUS = "distance.radius",
    PRECISION = "distance.precision",
    IMPORT = "distance.import",
    IMPORT_VALUES = "distance.values",
    IMPORT_VARIABLE = "distance.variable",
    SIGMA = "gram.sigma",
    SIGMA_SCALE = "gram.sigma_scale",
    LANDMARKS = "gram.landmarks",
    ALPHA = "model.alpha",
    BETA = "model.beta",
    SPARSITY = "model.sparsity",
    MIN_GAIN = "model.min_gain",
    ATOM_SHARE = "model.atom_share",
    ATOMS_PER_CLASS = "model.atoms_per_class",
    ATOMS = "model.atoms",
    LAMBDA = "model.lambda",
    START = "model.start",
    RESTARTS = "model.restarts",
    LABEL_RULE = "model.label_rule",
    WARM_START = "model.warm_start",
    WARM_CLASSES = "model.warm_classes",
    SEED = "evaluate.seed",
    FOLDS = "evaluate.folds",
    TEST_GROUPS = "evaluate.test_groups",
    PERMUTATIONS = "evaluate.permutations",
    TIMELINE = "evaluate.timeline",
    BASELINES = "evaluate.baselines",
    ASSOCIATION_DATA = "association.data",
    ASSOCIATION_PATTERNS = "association.patterns",
    ASSOCIATION_COLUMNS = "association.columns",
    ASSOCIATION_METHODS = "association.methods",
    ASSOCIATION_SCALE = "association.scale",
    ASSOCIATION_KERNEL = "association.kernel",
    ASSOCIATION_SIGMA = "association.sigma",
    ASSOCIATION_COMPONENTS = "association.components",
    ASSOCIATION_SOLVER = "association.solver",
    ASSOCIATION_START = "association.start",
    REDUCED_CENTRES = "reduced.centres",
    REDUCED_BY = "reduced.by",
    REDUCED_ITERATIONS = "reduced.iterations",
    NGPCA_UNITS = "ngpca.units",
    NGPCA_COMPONENTS = "ngpca.components",
    NGPCA_STEPS = "ngpca.steps",
    NGPCA_RHO = "ngpca.rho",
    NGPCA_EPSILON = "ngpca.epsilon",
}

impl Key {
    /// The keys that ask for exactly one view.
    pub(crate) const OF_SINGLE_VIEW: [Self; 3] = [Self::NORMALIZE, Self::WARPING, Self::RADIUS];

    pub fn name(self) -> &'static str {
        self.0
    }

    /// A key's name without its section.
    pub fn short_name(name: &str) -> &str {
        name.split_once('.').map_or(name, |(_, short)| short)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}
