//! The names that a manifest gives to a table's columns.

use nnksc_core::{Channel, Error, Result, count_of};
use nnksc_tables::columns::{Role, name_key, names_a_confidence, unit_in};
use nnksc_tables::grid::Table;
use nnksc_tables::heading::Field;
use nnksc_tables::joints::joint_channel_name;
use nnksc_tables::layout::Layout;
use nnksc_tables::names::{REST_OF_COLUMNS, UNREAD_COLUMN, numbered_channel_name};

/// Gives each column of the frames its field by `names`, which replace any header.
pub(super) fn fields(
    table: &Table,
    layout: &Layout,
    names: &[String],
    has_row_per_joint: bool,
) -> Result<Vec<Option<Field>>> {
    let width = table.width_of(layout.frames);
    let all_names = match names.split_last() {
        Some((last, first)) if last == REST_OF_COLUMNS => expand(first, width, has_row_per_joint),
        _ => names.to_vec(),
    };
    let header_width = table.width_of(layout.header.as_slice());
    if !(width..=width.max(header_width)).contains(&all_names.len()) {
        let widest = layout.frames.iter().find(|&&row| table.width_of(&[row]) == width);
        let error = Error::new(
            format!(
                "this row has {}, but data.columns names {}",
                count_of(width, "column"),
                all_names.len()
            ),
            "name every column; a last \"...\" stands for the rest",
        );
        return Err(error.at_line(widest.map_or(1, |&row| table.line(row))));
    }
    if let Some(header) = layout.header {
        check_order(table, header, &all_names)?;
    }
    let unit = |column| layout.units.map_or("", |units| table.cell(units, column));
    let field = |(column, name): (usize, &String)| {
        if name.is_empty() || name == UNREAD_COLUMN {
            Field::with_role(&format!("(column {})", column + 1), Role::Unread)
        } else if names_a_confidence(name) {
            Field::with_role(name, Role::Unread)
        } else {
            Field::named(name, unit(column))
        }
    };
    Ok(all_names.iter().enumerate().map(field).collect())
}

/// Names `width` columns, of which only the `first` have names. Where those end with a point's
/// coordinates and more such points fill the row, each is a joint. Otherwise the rest are numbered.
fn expand(first: &[String], width: usize, has_row_per_joint: bool) -> Vec<String> {
    let is_axis = |name: &String| {
        let unit = unit_in(name);
        Channel::new(name.as_str(), unit).component().is_some_and(|(point, _)| point.is_empty())
    };
    let (before, point) = first.split_at(first.iter().position(is_axis).unwrap_or(first.len()));
    let rest = width.saturating_sub(first.len());
    let is_point = point.iter().filter(|name| is_axis(name)).count() > 1
        && point.iter().all(|name| is_axis(name) || names_a_confidence(name));
    if is_point && !has_row_per_joint && rest.is_multiple_of(point.len()) {
        let joints = (0..=rest / point.len())
            .flat_map(|joint| point.iter().map(move |name| joint_channel_name(joint, name)));
        return before.iter().cloned().chain(joints).collect();
    }
    first.iter().cloned().chain((0..rest).map(numbered_channel_name)).collect()
}

/// Replacing a header that has a name in another place would swap two channels.
fn check_order(table: &Table, header: usize, names: &[String]) -> Result<()> {
    let in_file: Vec<_> = table.cells(header).map(name_key).collect();
    for (column, name) in names.iter().enumerate() {
        let key = name_key(name);
        if !key.is_empty()
            && in_file.get(column) != Some(&key)
            && let Some(other) = in_file.iter().position(|found| *found == key)
        {
            let problem = format!(
                "the header has \"{name}\" as column {}, but data.columns has it as column {}",
                other + 1,
                column + 1
            );
            let remedy = "correct the order, or remove data.columns to go by the header";
            return Err(Error::new(problem, remedy).at_line(table.line(header)));
        }
    }
    Ok(())
}
