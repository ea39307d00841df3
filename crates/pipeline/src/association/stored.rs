//! A fitted method, as the cache and a model file hold it. The values are the scaling's means and
//! scales and the patterns, and then a potential's centres, coefficients, constants and shares
//! explained, or each unit's centre, axes, variances, other variance and share.

use nnksc_associate::{Associator, Cylinder, Fitted, Mixture, Potential, Scaling, Unit, Width};
use serde::{Deserialize, Serialize};

use crate::cache::{Stored, Values};
use crate::manifest::association::KERNELS;
use crate::manifest::keys::{name_of, named};
use crate::stage::Stage;

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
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

impl Stored for Associator {
    const STAGE: Stage = Stage::Train;
    type Header = Header;

    fn encode(&self) -> (Header, Vec<f64>) {
        let mut values: Vec<_> = self
            .scaling
            .means
            .iter()
            .chain(&self.scaling.scales)
            .chain(&self.patterns)
            .copied()
            .collect();
        let method = match &self.fitted {
            Fitted::Potential(own) => {
                let Cylinder { coefficients, constants, explained } = &own.cylinder;
                values.extend(
                    own.centres().into_iter().chain(coefficients).chain(constants).chain(explained),
                );
                let kernel = name_of(&KERNELS, own.kernel().with_width(Width(1.0))).to_owned();
                Shape::KernelPca {
                    kernel,
                    sigma: own.kernel().width().0,
                    centres: own.centres().nrows(),
                    components: explained.len(),
                }
            }
            Fitted::Mixture(Mixture { units }) => {
                values.extend(units.iter().flat_map(|own| {
                    own.centre
                        .iter()
                        .chain(&own.axes)
                        .chain(&own.variances)
                        .chain([&own.rest, &own.share])
                }));
                Shape::Ngpca { units: units.len(), components: units[0].variances.len() }
            }
            Fitted::Nearest => Shape::Nearest,
        };
        (Header { patterns: self.patterns.nrows(), columns: self.patterns.ncols(), method }, values)
    }

    fn decode(Header { patterns, columns, method }: Header, values: Vec<f64>) -> Option<Self> {
        let mut rest = Values(&values);
        let scaling =
            Scaling { means: rest.list(columns)?.into(), scales: rest.list(columns)?.into() };
        let patterns = rest.matrix(patterns, columns).filter(|own| !own.is_empty())?;
        let fitted = match method {
            Shape::KernelPca { kernel, sigma, centres, components } => {
                let points =
                    rest.matrix(centres, columns).filter(|_| centres > 0 && sigma > 0.0)?;
                Fitted::Potential(Potential::new(
                    named(&KERNELS, &kernel)?.with_width(Width(sigma)),
                    points,
                    rest.cylinder(components, centres)?,
                ))
            }
            Shape::Ngpca { units, components } => {
                let mut unit = |_| {
                    let (centre, axes, variances) = (
                        rest.list(columns)?,
                        rest.list(components.checked_mul(columns)?)?,
                        rest.list(components)?,
                    );
                    rest.list(2)
                        .filter(|_| components <= columns)
                        .map(|own| Unit::new(centre, axes, variances, own[0], own[1]))
                };
                Fitted::Mixture(Mixture {
                    units: (0..units.max(1)).map(&mut unit).collect::<Option<_>>()?,
                })
            }
            Shape::Nearest => Fitted::Nearest,
        };
        Some(Self { scaling, patterns, fitted })
    }
}
