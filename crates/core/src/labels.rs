use std::collections::BTreeMap;

/// The class of each sample. Classes are numbered in the order of their names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    names: Vec<String>,
    classes: Vec<usize>,
}

impl Labels {
    pub fn new<'a>(labels: impl IntoIterator<Item = &'a str>) -> Self {
        let labels: Vec<&str> = labels.into_iter().collect();
        let mut numbers: BTreeMap<&str, usize> = labels.iter().map(|&name| (name, 0)).collect();
        for (number, slot) in numbers.values_mut().enumerate() {
            *slot = number;
        }
        Self {
            classes: labels.iter().map(|name| numbers[name]).collect(),
            names: numbers.into_keys().map(str::to_owned).collect(),
        }
    }

    /// Selects the labels of some samples. Classes that none of them has are forgotten.
    pub fn select(&self, samples: &[usize]) -> Self {
        Self::new(samples.iter().map(|&sample| self.name_of(sample)))
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn classes(&self) -> &[usize] {
        &self.classes
    }

    pub fn name_of(&self, sample: usize) -> &str {
        &self.names[self.classes[sample]]
    }

    /// The samples of each class or, without labels, all `samples` as one class.
    pub fn members_or_all(labels: Option<&Self>, samples: usize) -> Vec<Vec<usize>> {
        labels.map_or_else(|| vec![(0..samples).collect()], Self::members)
    }

    /// The samples of each class.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.names.len()];
        for (sample, &class) in self.classes.iter().enumerate() {
            members[class].push(sample);
        }
        members
    }
}
