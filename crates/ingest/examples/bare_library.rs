//! Prints the seconds that the library under a reader takes alone, for the benchmark.
//!
//! bare_library FILE [SEPARATOR LINES_ABOVE_THE_FRAMES]

use std::error::Error;
use std::io::Cursor;
use std::time::Instant;

use ndarray::Array2;
use ndarray_npy::ReadNpyExt;
use polars::prelude::{CsvParseOptions, CsvReadOptions, ParquetReader, SerReader};

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let (arguments, start) = (Vec::from_iter(std::env::args().skip(1)), Instant::now());
    let bytes = Cursor::new(std::fs::read(arguments.first().ok_or("name a file")?)?);
    let frames = match arguments.as_slice() {
        [_, separator, lines] => CsvReadOptions::default()
            .with_has_header(false)
            .with_skip_lines(lines.parse()?)
            .with_parse_options(CsvParseOptions::default().with_separator(separator.as_bytes()[0]))
            .into_reader_with_file_handle(bytes)
            .finish()?
            .height(),
        [path] if path.ends_with(".npy") => Array2::<f64>::read_npy(bytes)?.nrows(),
        [path] if path.ends_with(".npz") => {
            Array2::<f64>::read_npy(zip::ZipArchive::new(bytes)?.by_index(0)?)?.nrows()
        }
        _ => ParquetReader::new(bytes).finish()?.height(),
    };
    println!("{} for {frames} frames", start.elapsed().as_secs_f64());
    Ok(())
}
