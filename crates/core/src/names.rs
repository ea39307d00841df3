//! Tables that give each choice of an enum its word, as users write it and files store it.

/// The word for a choice. Where a choice has several, it is the first.
pub fn name_of<T: PartialEq>(names: &[(&'static str, T)], choice: T) -> &'static str {
    let (name, _) =
        names.iter().find(|(_, known)| *known == choice).expect("every choice has a name");
    name
}

/// The choice that a word stands for.
pub fn named<T: Copy>(names: &[(&str, T)], name: &str) -> Option<T> {
    names.iter().find(|(known, _)| *known == name).map(|&(_, choice)| choice)
}
