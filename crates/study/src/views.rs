//! A study's views, and the recipes under which their distances are stored and shared.

use nnksc_config::{view_keys, view_of_keys};
use nnksc_estimator::{Blend, View};
use nnksc_store::{About, Recipe};

const STAGE: &str = "distance";
/// Raise this when DTW or a signal starts to give other numbers. Stored distances are then no
/// longer found, and shared matrices no longer serve recordings.
const REVISION: u32 = 1;

pub fn view_recipe(view: View) -> Recipe {
    Recipe::new(STAGE, REVISION).with_settings(view_keys(view))
}

/// There is no view for distances that this version would compute otherwise.
pub fn view_of_recipe(recipe: &Recipe) -> Option<View> {
    view_of_keys(recipe.settings()).filter(|&view| view_recipe(view) == *recipe)
}

/// The lists have an entry for each view, and there is at least one.
#[derive(Clone, Debug, PartialEq)]
pub struct StudyViews {
    /// The name is empty for the one view whose distances are used as they are.
    pub names: Vec<String>,
    /// Another tool's matrix has no recipe.
    pub recipes: Vec<Option<Recipe>>,
    /// Where a matrix is imported and its recipe is unknown, the default stands in.
    pub settings: Vec<View>,
}

impl StudyViews {
    pub(crate) fn new(named: Vec<(String, View)>) -> Self {
        let (names, settings): (_, Vec<_>) = named.into_iter().unzip();
        let recipes = settings.iter().map(|&view| Some(view_recipe(view))).collect();
        Self { names, recipes, settings }
    }

    /// The views that a shared file holds.
    pub fn of_file(about: &About) -> Self {
        let (names, recipes): (_, Vec<_>) = match about.views.as_slice() {
            [] => (vec![String::new()], vec![about.dtw.clone()]),
            named => {
                named.iter().map(|(name, recipe)| (name.clone(), Some(recipe.clone()))).unzip()
            }
        };
        let view = |recipe: &Option<Recipe>| recipe.as_ref().and_then(view_of_recipe);
        let settings = recipes.iter().map(|recipe| view(recipe).unwrap_or_default()).collect();
        Self { names, recipes, settings }
    }

    /// Whether the views are weighted, and not one taken as it is.
    pub fn are_blended(&self) -> bool {
        Blend::weighs(&self.names)
    }

    /// Whether this version would compute the same distances from recordings.
    pub(crate) fn can_be_computed(&self) -> bool {
        self.recipes.iter().all(|recipe| recipe.as_ref().and_then(view_of_recipe).is_some())
    }
}
