//! New samples as rows of distances, for a model that has no recordings.

use ndarray::Array2;
use nnksc_core::{DistanceRows, Error, Result};
use nnksc_ingest::{Columns, SourceFile, Values, read_rows};
use nnksc_model::Inference;
use nnksc_store::SharedMatrix;

use super::Matrix;
use super::intake::{Intake, Place, Sample};
use crate::stages::import::views_of;

impl Intake<'_> {
    pub(super) fn read_distances(
        &self,
        file: usize,
        source: &SourceFile,
        matrix: &Matrix,
    ) -> Result<Vec<(Sample, Inference)>> {
        let (columns, path) =
            (Columns { ids: &matrix.ids, wanted: &matrix.references }, &source.path);
        let (ids, views) = match SharedMatrix::read(path)? {
            Some(shared) => {
                self.shared_rows(shared, matrix, columns).map_err(|error| error.in_file(path))?
            }
            None if matrix.keys.len() > 1 => {
                let problem = format!(
                    "the model compares by {} views, and has no recordings to compute them from",
                    matrix.keys.len()
                );
                return Err(Error::new(problem, "give a .parquet file from `nnksc export MANIFEST distances` that has its references too").in_file(path));
            }
            None => {
                let values = self.manifest.values.unwrap_or(if matrix.is_squared {
                    Values::Squared
                } else {
                    Values::Distance
                });
                read_rows(source, values, columns).map(|(ids, rows)| (ids, vec![rows]))?
            }
        };
        let readings =
            self.saved.model.infer(|view| views[view].clone()).into_iter().enumerate().map(
                |(row, reading)| {
                    let id = ids.as_ref().map_or_else(
                        || format!("{}:{}", source.name, row + 1),
                        |ids| ids[row].clone(),
                    );
                    let place = Place { recording: id.clone(), id, ..Place::default() };
                    (Sample { file, place, values: Array2::default((0, 0)) }, reading)
                },
            );
        Ok(readings.collect())
    }

    fn shared_rows(
        &self,
        shared: SharedMatrix,
        matrix: &Matrix,
        columns: Columns,
    ) -> Result<(Option<Vec<String>>, Vec<DistanceRows>)> {
        let ids: Vec<_> = shared.members.into_iter().map(|own| own.id).collect();
        let (places, all) =
            (columns.among(ids.iter().map(String::as_str))?, Vec::from_iter(0..ids.len()));
        let own = views_of(&shared.about);
        let views = matrix.keys.iter().map(|key| {
            let view = own.iter().position(|own| own.recipe.as_ref().map(|own| own.key()) == *key);
            let problem = "its distances were not made as the model's were";
            let error = || Error::new(problem, "export them with the same [distance] keys");
            Ok(shared.distances[view.ok_or_else(error)?].select(&all, &places))
        });
        Ok((Some(ids), views.collect::<Result<_>>()?))
    }
}
