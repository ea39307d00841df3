mod layout;
mod people;

/// Every name that a text such as "[walk|run]_[1|2].csv" stands for.
fn expanded(text: &str) -> Vec<String> {
    let Some((before, rest)) = text.split_once('[') else { return vec![text.to_owned()] };
    let (choices, after) = rest.split_once(']').unwrap();
    choices.split('|').flat_map(|choice| expanded(&format!("{before}{choice}{after}"))).collect()
}
