use glob::MatchOptions;

/// A name, in any case, which may hold `*`, `?` and `[…]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    text: String,
    glob: Option<glob::Pattern>,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), glob: glob::Pattern::new(text).ok() }
    }

    /// A name such as `x [mm]` also matches itself.
    pub fn matches(&self, name: &str) -> bool {
        let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
        self.text.eq_ignore_ascii_case(name)
            || self.glob.as_ref().is_some_and(|glob| glob.matches_with(name, options))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}
