//! Where the classes that are hardest to tell apart differ: in which channel, when, and by how much.

use nnksc_commands::{ClassComparison, HeldWarnings, channel_axis, compare_classes};
use nnksc_compare::{Curves, Difference, Findings, Settings, amount, share_of};
use nnksc_core::{Channel, Labels, Progress, Result, count_of};
use nnksc_report::{Axis, Block, Curve, Figure, Heat, Lane, Panel, Pen, Plot, Shaded, Table};
use nnksc_scores::words::p_value;

use crate::confusion::Confusion;
use crate::run::{Answer, Run};

const MAX_PAIRS: usize = 3;
/// A pair is drawn in so many channels at most.
const MAX_CHANNELS: usize = 6;
const MAX_LISTED_DIFFERENCES: usize = 6;
const COLUMNS: usize = 3;

const INTRODUCTION: &str = "The recordings of two classes are first matched in time, without regard \
    to their labels, so that a difference of pace is not taken for one of size. The p values allow for \
    having looked at every channel and every moment of one pair. All the study's recordings take part, \
    and \"nnksc compare\" does the same for any other pair.";

const SEVERAL_CYCLES: &str = "These recordings hold several cycles each, which do not line up from one \
    recording to the next. The mean curves then blur, and differences go unseen. To compare single \
    cycles, set segment.by = \"cycles\".";

/// Two classes, and why they are compared.
struct Pair<'a> {
    classes: [&'a str; 2],
    reason: String,
}

/// There is nothing to compare without labels, or without recordings. `repeated` names the classes whose
/// recordings hold several cycles.
pub(crate) fn answer(
    run: &Run,
    confusion: Option<&Confusion>,
    distances: &Heat,
    repeated: &[String],
    progress: &dyn Progress,
) -> Result<Answer> {
    let mut answer = Answer::default();
    let samples = &run.study.samples;
    let (Some(labels), Some(confusion), Some(_)) =
        (run.study.labels(), confusion, samples.cut_recordings())
    else {
        return Ok(answer);
    };
    let held = HeldWarnings::new(progress);
    let mut said = progress.warnings();
    for Pair { classes: classes @ [first, second], reason } in pairs(labels, confusion, distances) {
        let compared = compare_classes(samples, classes, Settings::default(), &held)?;
        if answer.blocks.is_empty() {
            answer.blocks.push(Block::text(INTRODUCTION));
            answer.summary.extend(strongest_in_words(&compared));
        }
        answer.blocks.push(Block::Heading(format!("{first} and {second}")));
        answer.blocks.extend(blocks(&compared, &reason));
        if repeated.iter().any(|class| classes.contains(&class.as_str())) {
            answer.blocks.push(Block::note(SEVERAL_CYCLES));
        }
        // A test's warnings bear on it alone, so they stand beside it, once.
        said.extend(compared.too_few_in_words());
        for warning in held.warnings() {
            if !said.contains(&warning) {
                answer.blocks.push(Block::Note(format!("Note that {warning}.")));
                said.push(warning);
            }
        }
    }
    Ok(answer)
}

/// The most confused pairs or, if the model confused none, the closest one.
fn pairs<'a>(labels: &'a Labels, confusion: &Confusion, distances: &'a Heat) -> Vec<Pair<'a>> {
    let name = |class: usize| labels.names()[class].as_str();
    if labels.names().len() == 2 {
        return vec![Pair { classes: [0, 1].map(name), reason: String::new() }];
    }
    let confused = confusion.pairs().into_iter().take(MAX_PAIRS).map(|pair| Pair {
        classes: pair.classes.map(name),
        reason: format!("The model took one for the other in {}.", count_of(pair.mistakes, "test")),
    });
    let mut pairs: Vec<_> = confused.collect();
    if pairs.is_empty() {
        let reason = "The model confused no classes, and these two are the closest.".to_owned();
        pairs.extend(closest(distances).map(|classes| Pair { classes, reason }));
    }
    pairs
}

/// The two classes with the least mean distance between their recordings.
fn closest(Heat { runs: [runs, _], values, .. }: &Heat) -> Option<[&str; 2]> {
    let mut end = 0;
    let with_rows = runs.iter().map(|(name, count)| {
        end += count;
        (name.as_str(), end - count..end)
    });
    let classes: Vec<_> = with_rows.collect();
    let pairs = classes.iter().enumerate().flat_map(|(position, (first, rows))| {
        classes[position + 1..].iter().filter_map(move |(second, columns)| {
            let between = values.slice(ndarray::s![rows.clone(), columns.clone()]);
            Some(([*first, *second], between.mean()?))
        })
    });
    pairs.min_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(classes, _)| classes)
}

fn strongest_in_words(compared: &ClassComparison) -> Option<String> {
    let [first, second] = &compared.classes;
    let strongest @ Difference { channel, unit, difference, .. } =
        compared.comparison.size.differences.first()?;
    Some(format!(
        "\"{second}\" differs most clearly from \"{first}\" in {channel}, which is up to {} {} from {} of the movement.",
        amount(difference.abs(), unit),
        if *difference > 0.0 { "higher" } else { "lower" },
        stretch_in_words(strongest)
    ))
}

fn stretch_in_words(Difference { start, end, .. }: &Difference) -> String {
    format!("{:.0} to {:.0}%", 100.0 * start, 100.0 * end)
}

fn blocks(compared: &ClassComparison, reason: &str) -> Vec<Block> {
    let differences = &compared.comparison.size.differences;
    let verdict = match (strongest_in_words(compared), compared.too_few_in_words()) {
        (Some(strongest), _) => strongest,
        (None, Some(too_few)) => format!("The curves are only a description: {too_few}."),
        (None, None) => "No difference of size was found.".to_owned(),
    };
    let mut blocks =
        vec![Block::text(format!("{reason} {verdict}").trim()), Block::Figure(figure(compared))];
    if !differences.is_empty() {
        blocks.push(Block::Table(table(compared)));
    }
    let mut timing = compared.timing_in_words();
    timing.push(compared.duration_in_words());
    let mut note = compared.test_in_words();
    if differences.len() > MAX_LISTED_DIFFERENCES {
        note += &format!(
            " The table has the clearest {MAX_LISTED_DIFFERENCES} of {} differences.",
            differences.len()
        );
    }
    blocks.extend([Block::List(timing), Block::Note(note)]);
    blocks
}

fn table(compared: &ClassComparison) -> Table {
    let [first, second] = &compared.classes;
    let cells = |found @ Difference { channel, unit, difference, p, .. }: &Difference| {
        let sign = if *difference > 0.0 { "+" } else { "" };
        vec![
            channel.clone(),
            stretch_in_words(found),
            format!("{sign}{}", amount(*difference, unit)),
            p_value(*p),
        ]
    };
    let listed = compared.comparison.size.differences.iter().take(MAX_LISTED_DIFFERENCES);
    let header =
        ["channel", "part of the movement", &format!("{second} less {first}, at most"), "p"];
    Table::new(&header, listed.map(cells).collect(), 1)
}

fn figure(compared: &ClassComparison) -> Figure {
    let size = &compared.comparison.size;
    let plot = |up: Axis, curves: Vec<Curve>, findings: &Findings, channel: &str| {
        let differences = findings.differences.iter().filter(|found| found.channel == channel);
        let shaded = differences.map(|found| Shaded {
            name: "the classes differ".to_owned(),
            start: 100.0 * found.start,
            end: 100.0 * found.end,
        });
        let lane = Lane { up, curves, shaded: shaded.collect() };
        Panel::Plot(Plot::of_one_lane(Axis::named("% of the movement"), lane))
    };
    let timing =
        compared.comparison.timing.as_ref().filter(|timing| !timing.differences.is_empty());
    // The last row is filled up with channels that do not differ.
    let differs =
        |curves: &&Curves| size.differences.iter().any(|found| found.channel == curves.channel);
    let needed = size.curves.iter().filter(differs).count() + usize::from(timing.is_some());
    let room = needed.clamp(1, MAX_CHANNELS).next_multiple_of(COLUMNS);
    let channels = clearest_channels(size).into_iter().take(room - usize::from(timing.is_some()));
    let of_size = channels.map(|curves| {
        let up = channel_axis(&Channel::new(&curves.channel, &curves.unit));
        plot(up, class_curves(compared, curves, |_, value| value, 1.0), size, &curves.channel)
    });
    let of_timing = timing.map(|timing| {
        // The share that has passed rises in any class, so only its lead over the phase is drawn.
        let delay = |phase: usize, passed: f64| passed - share_of(phase);
        let curves = class_curves(compared, &timing.curves[0], delay, 100.0);
        plot(
            Axis::named("timing: later than usual (% of the duration)"),
            curves,
            timing,
            &timing.curves[0].channel,
        )
    });
    let [first, second] = &compared.classes;
    Figure {
        title: format!("Mean curves of {first} and {second}"),
        caption: format!(
            "Each band is one standard deviation from {0} to {0}. The channels in which the classes \
             differ most clearly come first.",
            compared.units
        ),
        panels: of_size.chain(of_timing).collect(),
        columns: COLUMNS,
    }
}

/// The channels with a difference, in the order of those, and then the others by their largest |t|.
fn clearest_channels(Findings { differences, curves, .. }: &Findings) -> Vec<&Curves> {
    let rank = |curves: &Curves| {
        let rank = differences.iter().position(|found| found.channel == curves.channel);
        rank.unwrap_or(differences.len())
    };
    let peak = |curves: &Curves| curves.statistic.iter().map(|t| t.abs()).fold(0.0, f64::max);
    let mut channels = Vec::from_iter(curves);
    channels.sort_by(|a, b| rank(a).cmp(&rank(b)).then(peak(b).total_cmp(&peak(a))));
    channels
}

/// `drawn` gives what is drawn of a mean in some phase. That and the spread are multiplied by `factor`.
fn class_curves(
    compared: &ClassComparison,
    curves: &Curves,
    drawn: impl Fn(usize, f64) -> f64,
    factor: f64,
) -> Vec<Curve> {
    let of_class = |class: usize| {
        let means = curves.mean[class].iter().enumerate();
        let points =
            means.map(|(phase, &mean)| (100.0 * share_of(phase), factor * drawn(phase, mean)));
        Curve::new(&compared.classes[class], Pen::Series(class), points)
            .with_spread(curves.spread[class].iter().map(|spread| factor * spread))
    };
    [0, 1].map(of_class).into()
}
