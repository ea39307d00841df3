//! Walks variables, cell arrays and structs for the arrays that are recordings.

use std::rc::Rc;

use ndarray::ArrayD;
use nnksc_core::{Error, Result, some_of};

use super::scope::About;
use super::{Variable, Variables, is_vector};
use crate::Options;
use crate::names::share_a_stem;

/// What a file or a struct says, and the name of its variable that leads to an array.
pub(super) type Scope = (Rc<About>, String);

/// Arrays that stand side by side as the channels of one recording, or of several.
pub(super) struct Found {
    pub arrays: Vec<(String, ArrayD<f64>)>,
    /// From the file's own variables inwards.
    pub scopes: Vec<Scope>,
    /// The variable's, where each variable is a recording.
    pub name: Option<String>,
}

/// `is_wanted` holds within a variable that the manifest names, or if it names none.
pub(super) fn search_scope(
    mut variables: Variables,
    outer: &[Scope],
    is_wanted: bool,
    options: &Options,
    found: &mut Vec<Found>,
) -> Result<()> {
    let is_named = |name: &str| options.variables.iter().any(|pattern| pattern.matches(name));
    let mut named: Variables = variables.extract_if(.., |own| is_named(&own.0)).collect();
    let about = Rc::new(About::take_from(&mut variables));
    let has_named = !named.is_empty();
    if !has_named {
        variables.retain(|own| is_wanted || !matches!(own.1, Variable::Numbers(_)));
        named = variables;
    }
    let scopes = |name: &str| [outer, &[(about.clone(), name.to_owned())]].concat();
    let are_channels = match has_named {
        true => options.variables.len() > 1,
        false => are_channels(&named, is_wanted)?,
    };
    if are_channels && named.iter().all(|own| matches!(own.1, Variable::Numbers(_))) {
        let arrays = named.into_iter().filter_map(|(name, variable)| match variable {
            Variable::Numbers(numbers) => Some((name, numbers)),
            _ => None,
        });
        found.push(Found { arrays: arrays.collect(), scopes: scopes(""), name: None });
        return Ok(());
    }
    let has_several = named.len() > 1;
    for (name, variable) in named {
        let start = found.len();
        search(variable, &scopes(&name), is_wanted || has_named, options, found)?;
        if let [only] = &mut found[start..]
            && has_several
            && outer.is_empty()
        {
            only.name = Some(name);
        }
    }
    Ok(())
}

fn search(
    variable: Variable,
    scopes: &[Scope],
    is_wanted: bool,
    options: &Options,
    found: &mut Vec<Found>,
) -> Result<()> {
    match variable {
        Variable::Numbers(numbers) if is_wanted && !numbers.is_empty() => {
            found.push(Found {
                arrays: vec![(String::new(), numbers)],
                scopes: scopes.to_vec(),
                name: None,
            });
        }
        Variable::List(items) => {
            return items
                .into_iter()
                .try_for_each(|own| search(own, scopes, is_wanted, options, found));
        }
        Variable::Record(fields) => return search_scope(fields, scopes, is_wanted, options, found),
        _ => {}
    }
    Ok(())
}

/// Whether some variables are the channels of one recording, and not recordings themselves.
fn are_channels(variables: &Variables, is_wanted: bool) -> Result<bool> {
    let names = || variables.iter().map(|own| own.0.as_str());
    let arrays = variables.iter().filter_map(|own| match &own.1 {
        Variable::Numbers(numbers) => Some(numbers),
        _ => None,
    });
    let arrays: Vec<_> = arrays.collect();
    let longest = |array: &ArrayD<f64>| array.shape().iter().max().copied();
    let is_one_length = arrays.iter().all(|own| longest(own) == longest(arrays[0]));
    let are_alike =
        |axis: usize| arrays.iter().all(|own| own.shape().get(axis) == arrays[0].shape().get(axis));
    if variables.len() < 2
        || !is_wanted
        || arrays.is_empty()
        || share_a_stem(names()) && arrays.len() == variables.len()
    {
        return Ok(false);
    }
    match arrays.len() == variables.len() {
        true if is_one_length && arrays.iter().all(|own| is_vector(own)) => Ok(true),
        true if arrays.iter().all(|own| own.ndim() == 3)
            && names().any(|name| name.to_lowercase().contains("train")) =>
        {
            Ok(false)
        }
        true if !is_one_length
            && (are_alike(0) || are_alike(1))
            && !arrays.iter().any(|own| is_vector(own)) =>
        {
            Ok(false)
        }
        _ => Err(Error::new(
            format!("it is not clear which of {} hold the recordings", some_of(names())),
            "name one as data.variable; a list puts them side by side as channels, and \"*\" takes each as a recording",
        )),
    }
}
