//! Finds what the names of files and folders say. Nothing here touches a file.

mod fields;
mod layout;
mod pairing;
mod roles;
mod template;
mod words;

pub(super) use fields::NamedFile;
pub(super) use layout::{Layout, Naming, UNLIKE};
pub(super) use roles::Known;
pub(super) use words::{means_class, means_person, words};

#[cfg(test)]
mod tests;
