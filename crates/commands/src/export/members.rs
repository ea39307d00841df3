//! What is known of each sample, for the exports that can do without labels.

use nnksc_core::{Progress, Result};
use nnksc_store::{About, Member};
use nnksc_study::{Samples, Source};

/// A label or a group that cannot be had is left empty, with a warning.
pub(super) fn describe(samples: &Samples, progress: &dyn Progress) -> (Vec<Member>, About) {
    let table = or_warn(samples.label_table(progress), "labels", progress);
    let is_table_lost = table.is_none() && samples.manifest.label_table().is_some();
    let labels = if is_table_lost { Ok(None) } else { samples.labels(table.as_ref(), progress) };
    let labels = or_warn(labels, "labels", progress);
    let groups = or_warn(samples.groups(table.as_ref()), "groups", progress);
    let ids_in_table =
        table.zip(samples.imported()).map(|(table, matrix)| matrix.by_member(&table.ids()));

    let member = |sample: usize| {
        let side = |training| if sample < training { "train" } else { "test" };
        Member {
            id: ids_in_table.as_ref().map_or(samples.id(sample), |ids| &ids[sample]).to_owned(),
            label: labels.as_ref().and_then(|labels| labels[sample].clone().ok()),
            group: groups.as_ref().and_then(|groups| groups.values[sample].clone().ok()),
            split: samples.training_count.map(|training| side(training).to_owned()),
            content: match &samples.source {
                Source::Recordings(cut) => Some(cut.samples[sample].content),
                Source::Matrix(imported) => imported.members[sample].content,
            },
        }
    };
    let members = (0..samples.count()).map(member).collect();
    (members, about(samples, groups.map(|groups| groups.column)))
}

fn about(samples: &Samples, group_column: Option<String>) -> About {
    // A matrix without the list must not gain one: its segments are then told by their ids.
    let segments = match &samples.source {
        Source::Recordings(_) => {
            Some((0..samples.count()).map(|sample| samples.frames_of(sample)).collect())
        }
        Source::Matrix(imported) => imported.about.segments.clone(),
    };
    let frame_sources = Some(samples.frame_sources());
    let about = About { group_column, segments, frame_sources, ..About::default() };
    let views = &samples.views;
    if !views.are_blended() {
        return About { dtw: views.recipes[0].clone(), ..about };
    }
    let named = views.names.iter().zip(&views.recipes);
    let views = named.filter_map(|(name, recipe)| Some((name.clone(), recipe.clone()?))).collect();
    About { views, ..about }
}

fn or_warn<T>(found: Result<Option<T>>, what: &str, progress: &dyn Progress) -> Option<T> {
    found.unwrap_or_else(|error| {
        progress.warn(&format!("the {what} are left empty: {error}"));
        None
    })
}
