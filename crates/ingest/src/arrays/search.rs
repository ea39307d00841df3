//! Walks variables, cell arrays and structs for the arrays that are recordings.

use std::rc::Rc;

use ndarray::ArrayD;
use nnksc_core::{Error, Result, some_of};
use nnksc_tables::names::share_a_stem;

use super::metadata::Metadata;
use super::{Selection, Variable, Variables, is_vector};

/// A file or a struct on the way to an array.
#[derive(Clone)]
pub(super) struct Scope {
    pub metadata: Rc<Metadata>,
    /// The name of its variable that leads to the array.
    pub variable: String,
}

impl Scope {
    /// Whether both are of one file or struct, and get their labels from one variable.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        let labels = |scope: &Self| scope.metadata.labels_of(&scope.variable).map(<[_]>::as_ptr);
        Rc::ptr_eq(&self.metadata, &other.metadata) && labels(self) == labels(other)
    }
}

/// Arrays that stand side by side as the channels of one recording, or of several.
pub(super) struct ArrayGroup {
    pub arrays: Vec<(String, ArrayD<f64>)>,
    /// The scopes that hold the arrays, from the file inwards.
    pub scopes: Vec<Scope>,
    /// The variable's name, where each variable is a recording.
    pub name: Option<String>,
}

/// Adds the arrays among `variables` to `found`.
/// `is_wanted` holds within a variable that the manifest names, or if it names none.
pub(super) fn search_scope(
    mut variables: Variables,
    outer: &[Scope],
    is_wanted: bool,
    selection: Selection,
    found: &mut Vec<ArrayGroup>,
) -> Result<()> {
    let is_named = |name: &str| selection.variables.iter().any(|pattern| pattern.matches(name));
    let mut named: Variables = variables.extract_if(.., |(name, _)| is_named(name)).collect();
    let metadata = Rc::new(Metadata::take_from(&mut variables));
    let has_named = !named.is_empty();
    if !has_named {
        variables.retain(|(_, variable)| is_wanted || variable.numbers().is_none());
        named = variables;
    }
    let scopes = |name: &str| {
        let scope = Scope { metadata: metadata.clone(), variable: name.to_owned() };
        [outer, &[scope]].concat()
    };
    let are_channels = match has_named {
        true => selection.variables.len() > 1,
        false => are_channels(&named, is_wanted)?,
    };
    if are_channels && named.iter().all(|(_, variable)| variable.numbers().is_some()) {
        let arrays = named.into_iter().filter_map(|(name, variable)| match variable {
            Variable::Numbers(numbers) => Some((name, numbers)),
            _ => None,
        });
        found.push(ArrayGroup { arrays: arrays.collect(), scopes: scopes(""), name: None });
        return Ok(());
    }
    let has_several = named.len() > 1;
    for (name, variable) in named {
        let start = found.len();
        search(variable, &scopes(&name), is_wanted || has_named, selection, found)?;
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
    selection: Selection,
    found: &mut Vec<ArrayGroup>,
) -> Result<()> {
    match variable {
        Variable::Numbers(numbers) if is_wanted && !numbers.is_empty() => {
            found.push(ArrayGroup {
                arrays: vec![(String::new(), numbers)],
                scopes: scopes.to_vec(),
                name: None,
            });
        }
        Variable::List(items) => {
            return items
                .into_iter()
                .try_for_each(|element| search(element, scopes, is_wanted, selection, found));
        }
        Variable::Record(fields) => {
            return search_scope(fields, scopes, is_wanted, selection, found);
        }
        _ => {}
    }
    Ok(())
}

/// Whether some variables are the channels of one recording, and not recordings themselves.
fn are_channels(variables: &Variables, is_wanted: bool) -> Result<bool> {
    let names = || variables.iter().map(|(name, _)| name.as_str());
    let arrays: Vec<_> = variables.iter().filter_map(|(_, variable)| variable.numbers()).collect();
    if variables.len() < 2 || !is_wanted || arrays.is_empty() {
        return Ok(false);
    }
    if arrays.len() == variables.len() {
        if share_a_stem(names()) {
            return Ok(false);
        }
        let longest = |array: &ArrayD<f64>| array.shape().iter().max().copied();
        let is_one_length = arrays.iter().all(|array| longest(array) == longest(arrays[0]));
        let vectors = arrays.iter().filter(|array| is_vector(array)).count();
        if is_one_length && vectors == arrays.len() {
            return Ok(true);
        }
        let is_split = arrays.iter().all(|array| array.ndim() == 3)
            && names().any(|name| name.to_lowercase().contains("train"));
        let agree_along = |axis: usize| {
            arrays.iter().all(|array| array.shape().get(axis) == arrays[0].shape().get(axis))
        };
        let differ_in_frames = !is_one_length && (agree_along(0) || agree_along(1)) && vectors == 0;
        if is_split || differ_in_frames {
            return Ok(false);
        }
    }
    Err(Error::new(
        format!("it is not clear which of {} hold the recordings", some_of(names())),
        "name one as data.variable; a list puts them side by side as channels, and \"*\" takes each as a recording",
    ))
}
