//! What is known of each sample, for the exports that can do without labels.

use nnksc_core::{Progress, Result};
use nnksc_store::{About, Member};

use crate::grouping;
use crate::study::Study;

/// A label or a group that cannot be had is left empty, with a warning.
pub(super) fn describe(study: &Study, progress: &dyn Progress) -> (Vec<Member>, About) {
    let table = or_warn(study.label_table(progress), "labels", progress);
    let has_lost_table = table.is_none() && study.manifest.label_table().is_some();
    let labels =
        if has_lost_table { Ok(None) } else { study.sample_labels(table.as_ref(), progress) };
    let labels = or_warn(labels, "labels", progress);
    let groups = or_warn(grouping::read(study, table.as_ref()), "groups", progress);
    let table_ids = table.filter(|_| study.imported.is_some()).map(|table| table.ids());
    let training = study.training_count();

    let member = |sample: usize| {
        let own = |values: &Vec<Result<String>>| values[sample].clone().ok();
        Member {
            id: table_ids.as_ref().map_or(study.id(sample), |ids| &ids[sample]).to_owned(),
            label: labels.as_ref().and_then(own),
            group: groups.as_ref().and_then(|groups| own(&groups.values)),
            split: training
                .map(|training| if sample < training { "train" } else { "test" }.to_owned()),
            content: match &study.imported {
                Some(imported) => imported.members[sample].content,
                None => Some(study.segments[sample].content),
            },
        }
    };
    let members = (0..study.len()).map(member).collect();
    let named = study.views.iter().filter(|_| study.is_blended());
    let views = named.filter_map(|own| Some((own.name.clone(), own.recipe.clone()?))).collect();
    let dtw = study.views[0].recipe.clone().filter(|_| !study.is_blended());
    (members, About { dtw, views, group_column: groups.map(|groups| groups.column) })
}

fn or_warn<T>(found: Result<Option<T>>, what: &str, progress: &dyn Progress) -> Option<T> {
    found.inspect_err(|error| progress.warn(&format!("the {what} are left empty: {error}"))).ok()?
}
