//! The settings that a distance depends on, beside its two recordings. None of them is fitted, so
//! adding recordings never changes a stored distance.

use nnksc_dtw::{Precision, Radius};
use nnksc_segment::Treatment;
use nnksc_store::Recipe;

use crate::manifest::keys::{NORMALIZE, PRECISION, PRECISION_KEY, WARPING, name_of, named};
use crate::stage::Stage;

const REVISION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct View {
    pub treatment: Treatment,
    pub dtw: nnksc_dtw::Settings,
}

/// One of a study's views. That of another tool's matrix has no recipe.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Named {
    /// Empty for the one view that `[distance]` describes, whose distances are used as they are.
    pub name: String,
    pub recipe: Option<Recipe>,
}

impl View {
    /// Its settings have the names of the manifest's keys.
    pub fn recipe(self) -> Recipe {
        let Self {
            treatment: Treatment { normalize, frames, channels },
            dtw: nnksc_dtw::Settings { warping, radius, precision },
        } = self;
        let recipe = Recipe::new(Stage::Distance, REVISION)
            .setting("distance.normalize", name_of(&NORMALIZE, normalize))
            .setting("distance.warping", name_of(&WARPING, warping))
            .optional("distance.radius", radius);
        let single = Some(precision).filter(|&own| own != Precision::default());
        let recipe = single
            .iter()
            .fold(recipe, |recipe, &own| recipe.setting(PRECISION_KEY, name_of(&PRECISION, own)));
        let recipe = frames.iter().fold(recipe, |recipe, own| recipe.setting("frames", own));
        channels.iter().fold(recipe, |recipe, own| {
            recipe.setting("channels", format!("{}-{}", own.0 + 1, own.1))
        })
    }

    /// `None` for distances that this version would compute otherwise.
    pub fn of_recipe(recipe: &Recipe) -> Option<Self> {
        Self::of_settings(recipe.settings()).filter(|view| view.recipe() == *recipe)
    }

    pub fn in_precision(self, precision: Precision) -> Self {
        Self { dtw: nnksc_dtw::Settings { precision, ..self.dtw }, ..self }
    }

    pub fn parts(self) -> (Treatment, nnksc_dtw::Settings) {
        (self.treatment, self.dtw)
    }

    pub fn of_settings(settings: &std::collections::BTreeMap<String, String>) -> Option<Self> {
        let setting = |key: &str| settings.get(key).map(String::as_str);
        let normalize = named(&NORMALIZE, setting("distance.normalize")?)?;
        let warping = named(&WARPING, setting("distance.warping")?)?;
        let channels = setting("channels").and_then(|own| {
            let (first, last) = own.split_once('-')?;
            Some((first.parse::<usize>().ok()?.checked_sub(1)?, last.parse().ok()?))
                .filter(|own| own.0 < own.1)
        });
        let frames = setting("frames").and_then(|own| own.parse().ok()).filter(|&own| own > 0);
        let precision = setting(PRECISION_KEY)
            .map_or(Some(Precision::default()), |own| named(&PRECISION, own))?;
        let dtw = nnksc_dtw::Settings {
            warping,
            precision,
            radius: Radius::parse(setting("distance.radius")?),
        };
        Some(Self { treatment: Treatment { normalize, frames, channels }, dtw })
    }
}
