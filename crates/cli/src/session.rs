//! Prints results in the form that the user asked for.

use std::cell::Cell;

use nnksc_core::Result;
use nnksc_store::Destination;
use serde::Serialize;
use serde_json::Value;

use crate::host::Host;

pub struct Session<'a> {
    pub host: &'a dyn Host,
    json: bool,
    /// JSON waits for the command's end, as a push that follows the result may still warn.
    result: Cell<Option<Value>>,
}

impl Session<'_> {
    /// Lets a `command` show its result. As JSON, that has all the command's warnings.
    pub fn run(
        host: &dyn Host,
        json: bool,
        command: impl FnOnce(&Session) -> Result<()>,
    ) -> Result<()> {
        let session = Session { host, json, result: Cell::default() };
        let outcome = command(&session);
        if let Some(mut result) = session.result.take() {
            result["warnings"] = host.warnings().into();
            host.print(&format!("{result:#}\n"))?;
        }
        outcome
    }

    /// Prints a result, which has named fields, as JSON or else as `render` writes it.
    pub fn show<T: Serialize>(&self, result: &T, render: impl Fn(&T) -> String) -> Result<()> {
        if !self.json {
            return self.host.print(&render(result));
        }
        self.result.set(Some(serde_json::to_value(result).expect("results have text keys")));
        Ok(())
    }

    /// Names the file that was written, if one was asked for.
    pub fn mention(&self, written: Option<Destination>) {
        if let Some(written) = written {
            self.host.wrote(written.path);
        }
    }
}
