//! LC-KKSVD: the dictionary's training, with atoms and codes allowed to be negative.

use nnksc_coding::Params;
use nnksc_core::Silent;

use super::method::{Method, Run};
use super::settings::Settings;
use super::task::BaselineTask;
use crate::assess::Assessment;
use crate::select::train_dictionary;

pub(super) const METHOD: Method = Method {
    relevant: |params, _| (*params, Settings::default()),
    code_column: |position, _| format!("atom_{}", position + 1),
    run: Run::OnKernels(assess),
};

fn assess(task: &BaselineTask) -> Assessment {
    let params = Params { signed: true, ..*task.params };
    let model = train_dictionary(task.data, &params, task.seed, &Silent);
    crate::assess::assess(task.data.fitted(), &params, &model, task.asked)
}
