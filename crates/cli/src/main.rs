//! The `nnksc` binary.

use std::process::ExitCode;

/// It keeps freed pages for reuse, where the system's allocator faults each large array in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    nnksc_cli::main(std::env::args_os()).into()
}
