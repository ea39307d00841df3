//! Writes the prototypes as one long table, or as BVH.

use std::path::PathBuf;

use nnksc_coding::Dictionary;
use nnksc_core::{Error, Result, count_of};

use super::write::{Format, Output, file_part};
use super::{Export, bvh, tables};
use crate::prototypes::Prototypes;
use crate::stages::split::Fold;
use crate::study::Study;

/// For a skeleton that states no rate.
const USUAL_FRAME: f64 = 1.0 / 30.0;

/// Gives the files that were written.
pub(super) fn write(
    output: &Output,
    Export { out, atom, .. }: Export,
    study: &Study,
    fold: &Fold,
    dictionary: &Dictionary,
) -> Result<Vec<PathBuf>> {
    let count = dictionary.atoms.len();
    if let Some(atom) = atom.filter(|atom| !(1..=count).contains(atom)) {
        let problem =
            format!("there is no atom {atom}: the dictionary has {}", count_of(count, "atom"));
        return Err(Error::new(problem, "lower --atom").in_file(out));
    }
    let prototypes = Prototypes::new(
        study,
        fold,
        dictionary,
        &atom.map_or((0..count).collect(), |own| vec![own - 1]),
    );
    let labels = study.atom_labels(fold, dictionary);
    if output.format != Format::Bvh {
        output.table(tables::prototypes(study, &prototypes, &labels))?;
        return Ok(vec![out.to_owned()]);
    }
    let figures = prototypes.figures()?;
    if figures.iter().any(|own| own.bones.is_empty()) {
        return Err(Error::new(
            "markers have no skeleton, which BVH needs",
            "export the prototypes as .csv",
        )
        .in_file(out));
    }
    let paths = prototypes.all.iter().map(|&(own, _)| {
        let (stem, label) = (
            out.file_stem().unwrap_or_default().to_string_lossy(),
            labels[own].iter().map(|own| format!("-{}", file_part(own))),
        );
        let name = format!(
            "{stem}-{:0width$}{}.bvh",
            own + 1,
            String::from_iter(label),
            width = count.to_string().len()
        );
        if atom.is_some() { out.to_owned() } else { out.with_file_name(name) }
    });
    let paths: Vec<_> = paths.collect();
    let outputs = paths
        .iter()
        .map(|path| Output::new(path, "prototypes", &[Format::Bvh]))
        .collect::<Result<Vec<_>>>()?;
    outputs.iter().try_for_each(|own| own.check_is_not_input(study))?;
    for ((output, figure), (_, prototype)) in outputs.iter().zip(&figures).zip(&prototypes.all) {
        output.write(|file| {
            bvh::write(file, figure, prototypes.seconds(prototype).unwrap_or(USUAL_FRAME))
        })?;
    }
    Ok(paths)
}
