//! The colours. A figure has the light ones as attributes, so that any program can draw it, and the
//! page's style puts the dark ones in their place.

use maud::{Output, ToHtml};

#[derive(Clone, Copy, PartialEq)]
pub struct Colour {
    pub light: &'static str,
    dark: &'static str,
}

const fn colour(light: &'static str, dark: &'static str) -> Colour {
    Colour { light, dark }
}

pub const PAPER: Colour = colour("#fff", "#14181d");
pub const INK: Colour = colour("#1f2933", "#e6eaee");
pub const MUTED: Colour = colour("#5f6b76", "#a3aeb9");
pub const FAINT: Colour = colour("#c0c8d0", "#4d5863");
pub const RULE: Colour = colour("#e1e5e9", "#2d353e");
pub const BLUE: Colour = colour("#0072b2", "#56b4e9");
pub const ORANGE: Colour = colour("#d55e00", "#f58f45");
pub const YELLOW: Colour = colour("#f0e442", "#8f8720");

/// The first six are Okabe and Ito's, which readers with any common colour blindness tell apart.
const SERIES: [Colour; 12] = [
    BLUE,
    ORANGE,
    colour("#009e73", "#35c79b"),
    colour("#cc79a7", "#e29ac2"),
    colour("#e69f00", "#f2c14e"),
    colour("#56b4e9", "#b3e0fa"),
    colour("#6a3d9a", "#a982d8"),
    colour("#999933", "#b8b84a"),
    colour("#882255", "#d1548f"),
    colour("#8c6d4f", "#b8966f"),
    colour("#44aa99", "#9be0d2"),
    colour("#555f6a", "#8e99a4"),
];

/// The strongest shade on which ink can still be read, in both modes.
pub const MAX_OPACITY_UNDER_TEXT: f64 = 0.6;

/// The colour of a series, counted from 0. The colours repeat after twelve.
pub fn series(position: usize) -> Colour {
    SERIES[position % SERIES.len()]
}

impl ToHtml for Colour {
    fn append_html_to(&self, output: &mut Output) {
        output.push(self.light);
    }
}

/// The style that gives the page its colours. Paper is always light.
pub fn style() -> String {
    let named = [("paper", PAPER), ("ink", INK), ("muted", MUTED), ("faint", FAINT)];
    let named = named.into_iter().chain([("rule", RULE), ("blue", BLUE), ("orange", ORANGE)]);
    let variables = |shade: fn(Colour) -> &'static str| -> String {
        named.clone().map(|(name, colour)| format!("--{name}:{};", shade(colour))).collect()
    };
    let swap = |Colour { light, dark }| {
        format!(r#"[fill="{light}"]{{fill:{dark}}}[stroke="{light}"]{{stroke:{dark}}}"#)
    };
    let swaps: String =
        [PAPER, INK, MUTED, FAINT, RULE, YELLOW].into_iter().chain(SERIES).map(swap).collect();
    format!(
        ":root{{{}}}\n@media screen and (prefers-color-scheme:dark){{:root{{color-scheme:dark;{}}}{swaps}}}\n",
        variables(|colour| colour.light),
        variables(|colour| colour.dark)
    )
}
