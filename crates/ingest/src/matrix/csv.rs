//! Bare numbers, or with ids along the top, down the side, or both.

use ndarray::Array2;
use nnksc_core::{Error, Result};
use nnksc_tables::columns::{Role, role};
use nnksc_tables::grid::{Sheet, Table};
use nnksc_tables::names::id_in_cell;
use nnksc_tables::number;

use super::{Columns, Grid, not_square};

pub(super) fn parse(text: &str, known: Option<Columns>) -> Result<Grid> {
    let table = Table::parse(text)?;
    let rows = below_titles(&table);
    let used = table.used_columns(rows);
    let min_rows = if known.is_some() { 1 } else { 2 };
    if rows.len() < min_rows || used.len() < 2 {
        let remedy = "write a line for each recording, with commas between its distances";
        return Err(Error { remedy: remedy.to_owned(), ..not_square(rows.len(), used.len()) });
    }
    let cell = |row: usize, column: usize| table.cell(rows[row], used[column]);
    let (has_header, has_side) = match known {
        Some(known) => find_known_ids(known, rows.len(), used.len(), cell),
        None => find_ids(rows.len(), used.len(), cell),
    };
    let body = &rows[usize::from(has_header)..];
    let columns = &used[usize::from(has_side)..];

    let column_ids = has_header.then(|| {
        // R leaves out the corner, so its header starts one column early.
        let is_early = has_side && cell(0, used.len() - 1).is_empty();
        let named = if is_early { &used[..columns.len()] } else { columns };
        named.iter().map(|&column| id_in_cell(table.cell(rows[0], column))).collect()
    });
    let row_ids = has_side.then(|| table.column(used[0], body).map(id_in_cell).collect());
    Ok(Grid { row_ids, column_ids, values: values(&table, body, columns)?, labels: None })
}

/// A title is a line of words that is shorter than the matrix is wide.
fn below_titles(table: &Table) -> &[usize] {
    let filled = |row: usize| table.filled_cells(row);
    let width = table.rows.last().map_or(0, |&row| filled(row).count());
    let is_title = |&&row: &&usize| filled(row).count() + 1 < width && filled(row).any(is_text);
    &table.rows[table.rows.iter().take_while(is_title).count()..]
}

/// Whether the first row, and the first column, hold ids. Ids can be numbers, so this goes by the
/// shape, and by where the diagonal's first 0 is.
fn find_ids<'a>(
    height: usize,
    width: usize,
    cell: impl Fn(usize, usize) -> &'a str,
) -> (bool, bool) {
    let is_zero = |row, column| number::parse_either_mark(cell(row, column)) == Some(0.0);
    let top_is_text = is_text(cell(0, 1)) && is_text(cell(0, width - 2));
    let side_is_text = is_text(cell(1, 0)) && is_text(cell(height - 1, 0));
    if height == width {
        // R's header is one short, but so is the first row of a bare triangle.
        let lacks_corner = cell(0, width - 1).is_empty() && !cell(1, width - 1).is_empty();
        let has_corner = cell(0, 0).is_empty() || is_text(cell(0, 0));
        // A fraction below it is a distance, and the corner is a faulty cell.
        let is_id = is_text(cell(1, 0)) || cell(1, 0).parse::<i64>().is_ok();
        if (has_corner || lacks_corner) && is_id && !cell(1, 1).is_empty() {
            return (true, true);
        }
    }
    (
        top_is_text || (height == width + 1 && is_zero(1, 0)),
        side_is_text || (width == height + 1 && is_zero(0, 1)),
    )
}

/// Does what [`find_ids`] does, for rows of distances to recordings that are known.
fn find_known_ids<'a>(
    known: Columns,
    height: usize,
    width: usize,
    cell: impl Fn(usize, usize) -> &'a str,
) -> (bool, bool) {
    let top: Vec<_> = (0..width).map(|column| id_in_cell(cell(0, column))).collect();
    let is_named = known.among(top.iter().map(String::as_str)).is_ok();
    let has_header = height > 1
        && (is_named || top[0].is_empty() || role(&top[0]) == Role::Id || is_text(cell(0, 1)));
    let is_one_over = known.may_be(width - 1) && !known.may_be(width);
    let has_side = if is_named {
        !known.ids.contains(&top[0]) || top[width - 1].is_empty()
    } else {
        is_one_over
    };
    (has_header, has_side || is_text(cell(height - 1, 0)))
}

fn is_text(cell: &str) -> bool {
    number::parse_either_mark(cell).is_none()
}

fn values(table: &Table, rows: &[usize], columns: &[usize]) -> Result<Array2<f64>> {
    let sheet = Sheet::of_table(table, rows);
    let place = |error: Error, column: usize| error.at(format_args!("column {}", column + 1));
    let values = sheet.values(columns, |error, _, position| place(error, columns[position]))?;
    if !values.sum().is_nan() {
        return Ok(values);
    }
    match values.indexed_iter().find(|(_, value)| value.is_nan()) {
        Some(((row, position), _)) if table.cell(rows[row], columns[position]).is_empty() => {
            let remedy = "write a plain number for every pair, in both triangles";
            let error = place(Error::new("the value is missing", remedy), columns[position]);
            Err(sheet.locate(error, row))
        }
        _ => Ok(values),
    }
}
