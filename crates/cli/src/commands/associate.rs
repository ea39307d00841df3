//! What each task of `nnksc associate` calls.

use std::path::Path;

use nnksc_commands::{Answer, TableJob};
use nnksc_config::{Key, Override};
use nnksc_core::Result;

use crate::args::{AssociateTask, FitArguments, TableQuery};
use crate::render;
use crate::session::Session;

pub fn execute(session: &Session, task: AssociateTask) -> Result<()> {
    match task {
        AssociateTask::Fit(arguments) => fit(session, arguments),
        AssociateTask::Score(query) => answer(session, &query, TableJob::score),
        AssociateTask::Recall(query) => answer(session, &query, TableJob::recall),
        AssociateTask::Quality { model, table, area, keys } => {
            let quality = TableJob::new(&table, &keys.set)?.quality(&model, area)?;
            session.show(&quality, render::quality)
        }
        AssociateTask::Fill { take, out, keys } => {
            let steps = nnksc_commands::fill(&take, &out, &keys.set, session.host)?;
            session.host.wrote(&out);
            session.show(&steps, |steps| steps.iter().map(|step| format!("{step}\n")).collect())
        }
    }
}

fn fit(session: &Session, arguments: FitArguments) -> Result<()> {
    let FitArguments { table, out, columns, method, sigma, components, keys } = arguments;
    let mut overrides = keys.set;
    overrides.extend(method.map(|method| Override::new(Key::ASSOCIATION_METHODS, method)));
    overrides.extend(sigma.map(|sigma| Override::new(Key::ASSOCIATION_SIGMA, sigma)));
    overrides.extend(components.map(|count| Override::new(Key::ASSOCIATION_COMPONENTS, count)));
    if !columns.is_empty() {
        overrides.push(Override::new(Key::ASSOCIATION_COLUMNS, columns));
    }
    let host = session.host;
    let fit = TableJob::new(&table, &overrides)?.fit(&out, host)?;
    host.wrote(&out);
    host.say("This file contains the table's rows. Share it only where you may share those.");
    session.show(&fit, render::fit)
}

/// `ask` takes the model's file, and the file to write.
fn answer<'a>(
    session: &Session,
    TableQuery { model, table, out, keys }: &'a TableQuery,
    ask: fn(&TableJob<'a>, &Path, Option<&'a Path>) -> Result<Answer>,
) -> Result<()> {
    let answer = ask(&TableJob::new(table, &keys.set)?, model, out.as_deref())?;
    session.mention(out.as_deref());
    session.show(&answer, |answer| answer.csv.clone())
}
