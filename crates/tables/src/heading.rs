//! What a header says of the columns below it.

use nnksc_core::Channel;

use crate::columns::{self, Role};
use crate::grid::Table;
use crate::names::composed;
use crate::people::names_a_person;

/// What a header says of one column.
#[derive(Clone, Debug)]
pub struct Field {
    pub channel: Channel,
    pub role: Role,
    /// The number of the tracked point whose coordinate or confidence this is.
    pub point: Option<usize>,
}

/// A column of a sheet, and what it holds.
pub struct Column {
    pub position: usize,
    pub field: Field,
}

/// What a header says of a whole table.
#[derive(Default)]
pub struct Heading {
    /// The field of each column, or `None` for one that has no name.
    pub fields: Vec<Option<Field>>,
    /// The line of the names. Without one, every column that has values is a channel.
    pub line: Option<usize>,
    /// The table's row at which the frames begin.
    pub first_row: usize,
    pub rate: Option<f64>,
    pub up: Option<usize>,
    /// Whether this is a camera system's file, whose positions are markers.
    pub has_markers: bool,
    pub declared_frames: Option<usize>,
    /// How many of the declared frames a whole file can be without.
    pub may_lack: usize,
    /// How many rows make one frame, where each joint has a row.
    pub rows_per_frame: Option<usize>,
}

impl Column {
    pub fn name(&self) -> &str {
        &self.field.channel.name
    }
}

impl Field {
    /// Tells a column's role from its name. `unit` is from a row of units, or empty.
    pub fn named(name: &str, unit: &str) -> Option<Self> {
        // NumPy writes its header as a comment.
        let name = Some(name.trim_start_matches("# ")).filter(|name| !name.is_empty())?;
        let unit = unit.trim_matches(['(', ')', '[', ']']);
        let role = match (!unit.is_empty()).then(|| columns::role(&format!("{name} {unit}"))) {
            Some(role @ (Role::Clock(_) | Role::ClockIfRising(_) | Role::Dates(_))) => role,
            _ => columns::role(name),
        };
        let unit = if unit.is_empty() { columns::unit_in(name) } else { unit };
        Some(Self { channel: Channel::new(composed(name), unit), role, point: None })
    }

    /// Makes the field of a column whose role its format fixes.
    pub fn with_role(name: &str, role: Role) -> Option<Self> {
        Some(Self { channel: Channel::new(composed(name), ""), role, point: None })
    }

    pub fn channel(mut channel: Channel) -> Option<Self> {
        channel.name = composed(&channel.name);
        Some(Self { channel, role: Role::Channel, point: None })
    }

    /// Ids and labels are text, also where they look like numbers.
    pub fn is_text(&self) -> bool {
        matches!(self.role, Role::Other | Role::Take | Role::CounterOrId | Role::Label | Role::Id)
            || (self.role == Role::Channel && names_a_person(&self.channel.name))
    }
}

impl Heading {
    /// Makes a heading with its names on the table's row `names`, and its end on the row `last`.
    pub fn on_rows(table: &Table, names: usize, last: usize, fields: Vec<Option<Field>>) -> Self {
        Self { fields, line: Some(table.line(names)), first_row: last + 1, ..Self::default() }
    }

    /// The heading of these columns, in this order.
    pub fn select(&self, columns: &[usize]) -> Self {
        let fields = columns.iter().map(|&column| self.fields.get(column).cloned().flatten());
        Self { fields: fields.collect(), ..*self }
    }
}

/// The columns that the manifest names as ids are not channels, whatever they are called.
pub fn mark_ids(fields: &mut [Option<Field>], id_columns: Option<&[String]>) {
    let ids = id_columns.unwrap_or_default();
    for field in fields.iter_mut().flatten().filter(|field| !field.is_text()) {
        if ids.iter().any(|id| id.eq_ignore_ascii_case(&field.channel.name)) {
            field.role = Role::Id;
        }
    }
}
