//! What a table's first rows show of how to make frames of any later ones.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use nnksc_core::{Error, Recording, Result, Timing};
use nnksc_dialects::{Description, Division};
use nnksc_tables::clocks::Clocks;
use nnksc_tables::columns::Role;
use nnksc_tables::grid::{Sheet, Table};
use nnksc_tables::heading::Column;
use nnksc_tables::live_clock::LiveClock;
use nnksc_tables::{joints, long};

use super::{Settled, check_names, points, settle};

pub struct RowLayout {
    /// The line of the first frame.
    pub first_line: usize,
    pub rows_per_frame: usize,
    pub timing: Timing,
    /// Whether the rate is from the times of the first rows, and is not stated.
    pub is_rate_measured: bool,
    pub clock: Option<LiveClock>,
    pub channels: Vec<Column>,
    pub others: Vec<Column>,
    description: Description,
    sheet: Sheet,
    /// For each channel a value so far that is not 0, which shows that its point leaves the origin.
    nonzero: Array1<f64>,
}

impl RowLayout {
    pub(crate) fn new(table: &Table, description: Description) -> Result<Self> {
        let Description { heading, division: Division::Whole, .. } = &description else {
            let problem = "its rows are not each one frame of one person, so it cannot be streamed";
            return Err(Error::new(problem, "send a plain table, with a column for each channel"));
        };
        let rows = &table.rows[table.rows.partition_point(|&row| row < heading.first_row)..];
        let sheet = Sheet::of_table(table, rows);
        // A stream is one recording, whatever its ids say.
        let Settled { mut columns, joint_count, first_rows, parts } =
            settle(&sheet, heading, Some(&[]))?;
        // A channel that is empty so far may be of a marker that is still hidden.
        for column in columns.iter_mut().filter(|column| column.field.role == Role::Empty) {
            if heading.fields[column.position]
                .as_ref()
                .is_some_and(|named| named.role == Role::Channel)
            {
                column.field.role = Role::Channel;
            }
        }
        let (channels, others): (Vec<_>, Vec<_>) =
            columns.into_iter().partition(|column| column.field.role == Role::Channel);
        let frames = first_rows.as_ref().unwrap_or(&sheet);
        long::check_is_wide(frames, &others)?;
        check_names(&Vec::from_iter(channels.iter().map(|column| column.field.channel.clone())))?;
        let clocks = Clocks::find(frames, &others);
        let timing = clocks.timeline(&parts[0].frames, heading.rate)?.timing;
        let rows_per_frame = joint_count.unwrap_or(1);
        Ok(Self {
            first_line: table.line(rows[0]),
            rows_per_frame,
            is_rate_measured: heading.rate.is_none() && timing.rate.is_some(),
            clock: clocks.live(&parts[0].frames, heading.rate, timing.start),
            timing,
            nonzero: Array1::zeros(channels.len() * rows_per_frame),
            channels,
            others,
            description,
            sheet,
        })
    }

    /// Makes a recording, with no timing, of rows that have a number or NaN for each column.
    pub fn recording(&mut self, rows: ArrayView2<f64>) -> Recording {
        let Self { description: Description { heading, amendment, .. }, others, nonzero, .. } =
            self;
        let fields = || self.channels.iter().map(|column| &column.field);
        let mut channels: Vec<_> = fields().map(|field| field.channel.clone()).collect();
        let mut values = Array2::from_shape_fn((rows.nrows(), channels.len()), |(row, channel)| {
            rows[[row, self.channels[channel].position]]
        });
        let tracked: Vec<_> = fields().map(|field| field.point).collect();
        points::hide_doubtful(|column| rows.column(column).to_vec(), others, &tracked, &mut values);
        if self.rows_per_frame > 1 {
            (channels, values) = joints::side_by_side(&channels, values, self.rows_per_frame);
        }
        for (known, values) in nonzero.iter_mut().zip(values.columns()) {
            *known = values.iter().copied().find(|value| value.abs() > 0.0).unwrap_or(*known);
        }
        values.push_row(nonzero.view()).expect("it has a value for each channel");
        points::find_markers(&mut channels, &mut values, heading.has_markers);
        values.slice_axis_inplace(Axis(0), (..-1).into());
        let mut recording = Recording { up: heading.up, ..Recording::new("", channels, values) };
        amendment.iter().for_each(|amend| amend(&self.sheet, &mut recording));
        recording
    }
}
