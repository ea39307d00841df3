//! Finds what the names of files, folders and columns say. Nothing here touches a file.

mod candidate;
mod choice;
mod fields;
mod folders;
mod layout;
pub mod lengths;
mod pairing;
mod paths;
mod roles;
mod tags;
mod template;
mod words;

pub use candidate::{Candidate, Evidence, group_spelling};
pub use choice::choose_people;
pub use fields::NamedFile;
pub use folders::{UnclearFolders, class_level};
pub use layout::{Layout, Naming, UNLIKE};
pub use paths::candidates_in_paths;
pub use roles::Known;
pub use tags::tagged_people;
pub use words::{means_class, words};

#[cfg(test)]
mod tests;
