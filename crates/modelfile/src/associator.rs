//! A fitted method of pattern association, as the cache and a model file hold it.
//!
//! The values are the scaling's means and scales, and the patterns. A potential's centres and
//! cylinder follow, or else each unit's centre, axes, variances, other variance and share.

use nnksc_associate::{Associator, Fitted, Mixture, Potential, Scaling, Unit, Width};
use nnksc_config::KERNELS;
use nnksc_core::{name_of, named};
use serde::{Deserialize, Serialize};

use crate::values::{ValueReader, cylinder_values};

/// The width with which each kernel stands in the table of names.
const NAMED_WIDTH: Width = Width(1.0);

/// Says what the values of a stored [`Associator`] are.
#[derive(Serialize, Deserialize)]
pub struct AssociatorHeader {
    patterns: usize,
    columns: usize,
    method: Shape,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Shape {
    KernelPca { kernel: String, sigma: f64, centres: usize, components: usize },
    Ngpca { units: usize, components: usize },
    Nearest,
}

pub fn encode_associator(associator: &Associator) -> (AssociatorHeader, Vec<f64>) {
    let Associator { scaling: Scaling { means, scales }, patterns, fitted } = associator;
    let mut values: Vec<_> = means.iter().chain(scales).chain(patterns).copied().collect();
    let method = match fitted {
        Fitted::Potential(potential) => {
            values.extend(potential.centres());
            values.extend(cylinder_values(&potential.cylinder));
            Shape::KernelPca {
                kernel: name_of(&KERNELS, potential.kernel().with_width(NAMED_WIDTH)).to_owned(),
                sigma: potential.kernel().width().0,
                centres: potential.centres().nrows(),
                components: potential.cylinder.components(),
            }
        }
        Fitted::Mixture(Mixture { units }) => {
            for Unit { centre, axes, variances, rest, share, .. } in units {
                values.extend(centre.iter().chain(axes).chain(variances).chain([rest, share]));
            }
            Shape::Ngpca { units: units.len(), components: units[0].variances.len() }
        }
        Fitted::Nearest => Shape::Nearest,
    };
    (AssociatorHeader { patterns: patterns.nrows(), columns: patterns.ncols(), method }, values)
}

/// Gives `None` unless the values agree with the header.
pub fn decode_associator(header: AssociatorHeader, values: &[f64]) -> Option<Associator> {
    let AssociatorHeader { patterns, columns, method } = header;
    let mut reader = ValueReader::new(values);
    let means = reader.list(columns)?.into();
    let scales = reader.list(columns)?.into();
    let patterns = reader.matrix(patterns, columns).filter(|patterns| !patterns.is_empty())?;
    let fitted = match method {
        Shape::KernelPca { kernel, sigma, centres, components } if centres > 0 && sigma > 0.0 => {
            let kernel = named(&KERNELS, &kernel)?.with_width(Width(sigma));
            let points = reader.matrix(centres, columns)?;
            Fitted::Potential(Potential::new(kernel, points, reader.cylinder(components, centres)?))
        }
        Shape::Ngpca { units, components } if units > 0 && components <= columns => {
            let units = (0..units).map(|_| read_unit(&mut reader, columns, components));
            Fitted::Mixture(Mixture { units: units.collect::<Option<_>>()? })
        }
        Shape::Nearest => Fitted::Nearest,
        Shape::KernelPca { .. } | Shape::Ngpca { .. } => return None,
    };
    Some(Associator { scaling: Scaling { means, scales }, patterns, fitted })
}

fn read_unit(reader: &mut ValueReader, columns: usize, components: usize) -> Option<Unit> {
    let centre = reader.list(columns)?;
    let axes = reader.list(components.checked_mul(columns)?)?;
    let variances = reader.list(components)?;
    let [rest, share] = reader.list(2)?.try_into().ok()?;
    Some(Unit::new(centre, axes, variances, rest, share))
}
