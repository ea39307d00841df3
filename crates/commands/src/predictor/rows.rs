//! New samples as rows of distances, for a model that has no recordings.

use ndarray::Array2;
use nnksc_core::{Digest, DistanceRows, Error, Result};
use nnksc_estimator::DistanceInput;
use nnksc_ingest::{Columns, SourceFile, Values, read_rows};
use nnksc_store::{Recipe, SharedMatrix};
use nnksc_study::StudyViews;

use super::Predictor;
use super::sample::{Place, Sample};

/// The distances from a file's samples to the model's references.
struct Rows {
    /// The samples' ids, if the file has any.
    ids: Option<Vec<String>>,
    /// The distances in each of the model's views.
    views: Vec<DistanceRows>,
}

impl Predictor<'_> {
    pub(super) fn infer_rows(
        &self,
        input: &DistanceInput,
        files: &[SourceFile],
    ) -> Result<Vec<Sample>> {
        let columns = Columns { ids: &input.ids, wanted: &input.references };
        let mut read: Vec<_> =
            files.iter().map(|source| self.rows_of(source, columns)).enumerate().collect();
        if let Some(error) = read.iter().find_map(|(_, rows)| rows.as_ref().err().cloned()) {
            read = self.reader().sift(
                error,
                read,
                |(_, rows)| rows.as_ref().map(drop).map_err(Error::clone),
                |&(file, _)| files[file].path.display().to_string(),
            )?;
        }
        let mut samples = Vec::new();
        for (file, rows) in read {
            let source = &files[file];
            let Rows { ids, views } = rows?;
            let inferences = self.model_file.estimator.model.infer(|view| views[view].clone());
            for (row, inference) in inferences.into_iter().enumerate() {
                let id = match &ids {
                    Some(ids) => ids[row].clone(),
                    None => format!("{}:{}", source.name, row + 1),
                };
                let values = Array2::default((0, 0));
                samples.push(Sample {
                    bout: None,
                    file,
                    place: Place::of_row(id),
                    take: None,
                    values,
                    inference,
                });
            }
        }
        Ok(samples)
    }

    fn rows_of(&self, source: &SourceFile, columns: Columns) -> Result<Rows> {
        let view_keys = &self.model_file.view_keys;
        if let Some(shared) = SharedMatrix::read(&source.path)? {
            return shared_rows(shared, view_keys, columns)
                .map_err(|error| error.in_file(&source.path));
        }
        if view_keys.len() > 1 {
            let problem = format!(
                "the model compares by {} views, and has no recordings to compute them from",
                view_keys.len()
            );
            let remedy = "give a .parquet file from `nnksc export MANIFEST distances` that has its references too";
            return Err(Error::new(problem, remedy).in_file(&source.path));
        }
        let as_in_training =
            if self.model_file.is_squared { Values::Squared } else { Values::Distance };
        let values = self.manifest.matrix_format.values.unwrap_or(as_in_training);
        let (ids, rows) = read_rows(source, values, columns)?;
        Ok(Rows { ids, views: vec![rows] })
    }
}

/// Takes from a shared matrix the views that were made as the model's were.
fn shared_rows(
    shared: SharedMatrix,
    view_keys: &[Option<Digest>],
    columns: Columns,
) -> Result<Rows> {
    let ids: Vec<_> = shared.members.into_iter().map(|member| member.id).collect();
    let references = columns.among(ids.iter().map(String::as_str))?;
    let rows = Vec::from_iter(0..ids.len());
    let recipes = StudyViews::of_file(&shared.about).recipes;
    let views = view_keys.iter().map(|key| {
        let view = recipes.iter().position(|recipe| recipe.as_ref().map(Recipe::key) == *key);
        let view = view.ok_or_else(|| {
            let problem = "its distances were not made as the model's were";
            Error::new(problem, "export them with the same [distance] keys")
        })?;
        Ok(shared.distances[view].select(&rows, &references))
    });
    Ok(Rows { views: views.collect::<Result<_>>()?, ids: Some(ids) })
}
