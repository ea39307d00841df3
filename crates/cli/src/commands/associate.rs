//! What each task of `nnksc associate` calls.

use std::path::Path;

use nnksc_association::{Answer, TableJob};
use nnksc_config::{Key, Override};
use nnksc_core::Result;
use nnksc_store::Destination;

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
        AssociateTask::Fill { take, out, writing, keys } => {
            let filled = nnksc_association::fill(&take, writing.to(&out), &keys.set, session.host)?;
            session.host.wrote(&out);
            session.show(&filled, |filled| {
                filled.steps.iter().map(|step| format!("{step}\n")).collect()
            })
        }
    }
}

fn fit(session: &Session, arguments: FitArguments) -> Result<()> {
    let FitArguments { table, out, writing, columns, method, sigma, components, keys } = arguments;
    let mut overrides = keys.set;
    overrides.extend(method.map(|method| Override::new(Key::ASSOCIATION_METHODS, method)));
    overrides.extend(sigma.map(|sigma| Override::new(Key::ASSOCIATION_SIGMA, sigma)));
    overrides.extend(components.map(|count| Override::new(Key::ASSOCIATION_COMPONENTS, count)));
    if !columns.is_empty() {
        overrides.push(Override::new(Key::ASSOCIATION_COLUMNS, columns));
    }
    let host = session.host;
    let fit = TableJob::new(&table, &overrides)?.fit(writing.to(&out), host)?;
    host.wrote(&out);
    host.say("This file contains the table's rows. Share it only where you may share those.");
    session.show(&fit, render::fit)
}

/// `ask` takes the model's file, and the file to write.
fn answer<'a>(
    session: &Session,
    TableQuery { model, table, out, writing, keys }: &'a TableQuery,
    ask: fn(&TableJob<'a>, &Path, Option<Destination<'a>>) -> Result<Answer>,
) -> Result<()> {
    let out = out.as_deref().map(|path| writing.to(path));
    let answer = ask(&TableJob::new(table, &keys.set)?, model, out)?;
    session.mention(out);
    session.show(&answer, |answer| answer.csv.clone())
}
