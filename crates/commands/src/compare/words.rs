//! A comparison in sentences, which the terminal and the report share.

use nnksc_compare::{Alignment, Design, Difference, LEVEL, PermutationTest, amount};
use nnksc_core::count_of;
use nnksc_scores::words::p_value;

use super::ClassComparison;

impl ClassComparison {
    /// It stands where differences would, if the units are too few for any.
    pub const TOO_FEW: &str = "There are too few to find a difference.";

    /// What was compared, and how it was tested.
    pub fn test_in_words(&self) -> String {
        let ([first, second], [of_first, of_second]) = (&self.classes, self.comparison.recordings);
        let aligned = match self.comparison.alignment {
            Alignment::Dtw => "warped to one template",
            Alignment::Linear => "stretched to one length",
        };
        let PermutationTest { permutations, exact, .. } = self.comparison.test;
        format!(
            "{} of \"{first}\" and {of_second} of \"{second}\" were {aligned}. The test has {}, and \
             tried {} {permutations} ways to exchange their labels.",
            count_of(of_first, "recording"),
            self.design_in_words(),
            if exact { "all" } else { "a random" },
        )
    }

    fn design_in_words(&self) -> String {
        let Design { paired, unpaired: [first, second] } = self.comparison.test.design;
        let count = |count| count_of(count, &self.units);
        match (paired, first + second) {
            (_, 0) => format!("{} in both classes", count(paired)),
            (0, _) => format!("{} against {second}", count(first)),
            _ => format!("{} in both classes, and {first} against {second} in one", count(paired)),
        }
    }

    /// Why nothing could have been found, if that is so.
    pub fn too_few_in_words(&self) -> Option<String> {
        let least_p = self.comparison.test.least_p;
        let by_segment = match self.units.as_str() {
            "recording" => ", or data.group = false if each segment of a take can count by itself",
            _ => "",
        };
        (least_p > LEVEL).then(|| {
            format!(
                "with {}, p cannot be below {}, so no difference can reach {LEVEL}; that takes 6 in \
                 both classes, or 3 against 4{by_segment}",
                self.design_in_words(),
                p_value(least_p)
            )
        })
    }

    /// A sentence for each difference of timing, or one that says why there is none.
    pub fn timing_in_words(&self) -> Vec<String> {
        let [_, second] = &self.classes;
        let sentence = |&Difference { start, end, peak, difference, p, .. }: &Difference| {
            let [start, end, peak, size] =
                [start, end, peak, difference.abs()].map(|share| 100.0 * share);
            format!(
                "\"{second}\" is {} from {start:.0}% to {end:.0}% of the movement, at {peak:.0}% by \
                 {size:.1}% of its duration ({}).",
                if difference > 0.0 { "later" } else { "earlier" },
                p_in_words(p)
            )
        };
        match self.comparison.timing.as_ref().map(|timing| &timing.differences[..]) {
            None => vec!["Linear alignment does not tell timing from size.".to_owned()],
            Some([]) if self.comparison.size.threshold.is_none() => vec![Self::TOO_FEW.to_owned()],
            Some([]) => vec!["No difference of timing was found.".to_owned()],
            Some(differences) => differences.iter().map(sentence).collect(),
        }
    }

    pub fn duration_in_words(&self) -> String {
        let duration = &self.comparison.duration;
        let [first, second] = [0, 1].map(|class| {
            let [mean, spread] = [duration.mean[class], duration.spread[class]];
            format!("{} ± {}", amount(mean, ""), amount(spread, duration.unit))
        });
        let [first_class, second_class] = &self.classes;
        let verdict = match duration.p <= LEVEL {
            true => format!("The difference is {}", amount(duration.difference, duration.unit)),
            false => "No difference of duration was found".to_owned(),
        };
        let p = p_in_words(duration.p);
        format!(
            "\"{first_class}\" takes {first}, and \"{second_class}\" {second}. {verdict} ({p})."
        )
    }
}

fn p_in_words(p: f64) -> String {
    let number = p_value(p);
    if number.starts_with('<') {
        format!("corrected p {number}")
    } else {
        format!("corrected p = {number}")
    }
}
