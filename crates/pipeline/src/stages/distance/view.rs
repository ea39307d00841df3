//! The settings that a distance depends on, beside its two recordings.

use nnksc_segment::Normalize;
use nnksc_store::Recipe;

use crate::manifest::keys::{NORMALIZE, WARPING, name_of};
use crate::stage::Stage;

const REVISION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct View {
    pub normalize: Normalize,
    pub dtw: nnksc_dtw::Settings,
}

impl View {
    /// Its settings have the names of the manifest's keys.
    pub fn recipe(self) -> Recipe {
        let nnksc_dtw::Settings { warping, radius } = self.dtw;
        Recipe::new(Stage::Distance, REVISION)
            .setting("distance.normalize", name_of(&NORMALIZE, self.normalize))
            .setting("distance.warping", name_of(&WARPING, warping))
            .optional("distance.radius", radius)
    }

    /// `None` for distances that this version would compute otherwise.
    pub fn of_recipe(recipe: &Recipe) -> Option<Self> {
        let radius = recipe.settings().get("distance.radius")?.parse().ok();
        let with = |normalize| {
            WARPING.map(|(_, warping)| Self {
                normalize,
                dtw: nnksc_dtw::Settings { warping, radius },
            })
        };
        NORMALIZE
            .into_iter()
            .flat_map(|(_, normalize)| with(normalize))
            .find(|view| view.recipe() == *recipe)
    }
}
