//! Divides the way round a template into cycles, and judges each.

use std::ops::Range;

use crate::frames::Track;
use crate::pose::{Pose, mean};
use crate::template::{Alignment, PHASES};

/// A cycle at an end of the recording counts if it covers this share of the template's way.
const LEAST_PART: f32 = 0.65;
/// This share is enough where the two ends together make up a cycle, or where the movement comes
/// to a halt half way, as a last press does that is not lowered again.
const HALF_WAY: f32 = 0.4;
/// A cycle that covers less than this share is partial.
const WHOLE: f32 = 0.75;
/// Phases within this share of the template's width from a cycle's start are its rest.
const REST_RADIUS: f32 = 0.12;
/// A stay of more steps than this in one phase is a pause.
const PAUSE: usize = PHASES / 4;
/// A recording that ends within this share of the way from where it began has come full circle.
const FULL_CIRCLE: f32 = 0.15;
/// Below this share of the usual squared step, the body is nearly still.
const NEARLY_STILL: f32 = 0.3;
/// A movement with this much skew is an excursion from rest.
const LOPSIDED: f32 = 0.5;
/// The main direction needs to be only roughly right.
const POWER_ITERATIONS: usize = 12;
/// A cycle whose correlation with the template is below this is some other movement.
const LEAST_LIKENESS: f32 = 0.4;
/// A cycle below this share of the template's size is no repetition.
const LEAST_SIZE: f32 = 0.3;

/// One way round the template, without the rest at its ends.
pub(crate) struct Turn {
    pub phases: Range<usize>,
    pub steps: Range<usize>,
    /// The root of its variance.
    pub spread: f32,
    pub is_partial: bool,
}

/// The cycles that are like the template.
pub(crate) fn turns(alignment: &Alignment, track: &Track) -> Vec<Turn> {
    let way = Way::of(alignment);
    let starts = starts(alignment, &way, track);
    let Some(&first) = starts.first() else { return Vec::new() };
    let moving = moving_phases(alignment, first);
    let turn = |start: usize| {
        let phases = start + moving.start..start + moving.end;
        let steps = alignment.step_at(phases.start)..alignment.step_at(phases.end);
        let spread = spread_if_alike(alignment, &steps)?;
        Some(Turn { phases, steps, spread, is_partial: way.covered_from(start) < WHOLE })
    };
    starts.into_iter().filter_map(turn).collect()
}

/// Where the cycles start. That is one phase for all: the rest if there is one, or else opposite
/// the movement's peak, so that the cycles of different recordings can be compared.
fn starts(alignment: &Alignment, way: &Way, track: &Track) -> Vec<usize> {
    let Alignment { speeds, template, .. } = alignment;
    // An abrupt start makes the way fall short, and a rest at an end does so to the phases.
    let rounded = way.cycles().round();
    let is_whole = [way.cycles(), alignment.turns()]
        .iter()
        .any(|cycles| (cycles - rounded).abs() < FULL_CIRCLE);
    let cycles = if is_whole { rounded } else { way.cycles() };
    let [starts_still, ends_still] = [0, speeds.len() - 1].map(|step| speeds[step] < NEARLY_STILL);
    let first = alignment.first();
    let turns_at_first = template.speed_at(first - 1).min(template.speed_at(first)) < NEARLY_STILL;
    let phases = [
        (starts_still && ends_still && is_whole).then(|| phase_of_longer_rest(alignment)),
        phase_of_pauses(alignment),
        (is_whole && is_closed(alignment)).then_some(first % PHASES),
        Some(phase_opposite_peak(alignment, track)),
        (starts_still || turns_at_first || is_whole).then_some(first % PHASES),
    ];
    let mut choices = phases.into_iter().flatten().map(|phase| {
        let starts = (phase..alignment.last()).step_by(PHASES);
        Vec::from_iter(starts.filter(|&start| way.covered_from(start) >= LEAST_PART))
    });
    // A phase is passed over if it would cost a cycle at the ends.
    let count_with = |least_part: f32| (cycles + 1.0 - least_part) as usize;
    let enough = choices.clone().find(|starts| starts.len() >= count_with(LEAST_PART));
    let mut starts = enough.or_else(|| choices.next_back()).unwrap_or_default();

    if let [first, .., last] | [first @ last] = starts[..]
        && starts.len() < count_with(if ends_still { HALF_WAY } else { LEAST_PART })
    {
        let ends = first.checked_sub(PHASES).into_iter().chain([last + PHASES]);
        let larger = ends.max_by(|&a, &b| way.covered_from(a).total_cmp(&way.covered_from(b)));
        starts.extend(larger.filter(|&start| way.covered_from(start) >= HALF_WAY));
        starts.sort_unstable();
    }
    starts
}

/// Measures phases by how far the body moves, and not by how long it takes.
struct Way {
    /// For each phase, the share of the template's whole way that lies before it.
    shares: [f32; PHASES],
    /// The phases that the recording goes through.
    phases: Range<usize>,
}

impl Way {
    fn of(alignment: &Alignment) -> Self {
        let lengths = alignment.template.moves().map(Pose::length);
        let total = lengths.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        Self {
            shares: std::array::from_fn(|phase| lengths[..phase].iter().sum::<f32>() / total),
            phases: alignment.first()..alignment.last() + 1,
        }
    }

    fn cycles(&self) -> f32 {
        self.between(self.phases.start, self.phases.end)
    }

    /// The share that the recording has of the cycle from a phase on.
    fn covered_from(&self, start: usize) -> f32 {
        self.between(start.max(self.phases.start), (start + PHASES).min(self.phases.end))
    }

    fn between(&self, from: usize, to: usize) -> f32 {
        let cycles = (to / PHASES).cast_signed() - (from / PHASES).cast_signed();
        cycles as f32 + (self.shares[to % PHASES] - self.shares[from % PHASES])
    }
}

/// Whether the recording's first step would follow on from its last.
fn is_closed(alignment: &Alignment) -> bool {
    let Alignment { steps, template, .. } = alignment;
    let moves = template.moves().map(Pose::length);
    let usual = moves.iter().sum::<f32>() / PHASES as f32;
    let at_ends = moves[alignment.last() % PHASES].max(moves[(alignment.first() - 1) % PHASES]);
    (steps[0] - steps[steps.len() - 1]).length() < at_ends + usual
}

/// The phase of the recording's start or of its end.
fn phase_of_longer_rest(alignment: &Alignment) -> usize {
    let (first, last) = (alignment.first(), alignment.last());
    let steps_in_last = alignment.path.len() - alignment.step_at(last);
    (if alignment.step_at(first + 1) >= steps_in_last { first } else { last }) % PHASES
}

fn phase_of_pauses(alignment: &Alignment) -> Option<usize> {
    let mut paused = [0; PHASES];
    for visit in alignment.path.chunk_by(|a, b| a == b) {
        paused[visit[0] % PHASES] += visit.len().saturating_sub(PAUSE);
    }
    (0..PHASES).max_by_key(|&phase| paused[phase]).filter(|&phase| paused[phase] > PAUSE)
}

/// The peak is that of the first principal component. It points away from where the movement
/// lingers or, where it lingers nowhere, up the first channel that takes a large part.
fn phase_opposite_peak(alignment: &Alignment, track: &Track) -> usize {
    let middle = mean(alignment.template.poses());
    let swings = alignment.template.poses().map(|pose| pose - middle);
    let widest = swings.into_iter().max_by(|a, b| a.squared().total_cmp(&b.squared()));
    let direction = (0..POWER_ITERATIONS).fold(widest.unwrap_or_default(), |direction, _| {
        swings.iter().map(|&swing| swing * swing.dot(direction)).sum::<Pose>().unit()
    });
    let along = swings.map(|swing| swing.dot(direction));
    let moment = |power| along.iter().map(|score| score.powi(power)).sum::<f32>() / PHASES as f32;
    let skew = moment(3) / moment(2).sqrt().powi(3);
    let is_up = if skew.abs() >= LOPSIDED { skew > 0.0 } else { track.points_up(direction) };
    let height = |phase: usize| if is_up { along[phase] } else { -along[phase] };
    let peak = (0..PHASES).max_by(|&a, &b| height(a).total_cmp(&height(b))).unwrap_or(0);
    (peak + PHASES / 2) % PHASES
}

/// The phases of a cycle that are not its rest, counted from its `start`.
fn moving_phases(alignment: &Alignment, start: usize) -> Range<usize> {
    let template = &alignment.template;
    let distance = |phase: usize| (template.at(start + phase) - template.at(start)).length();
    let radius = REST_RADIUS * (0..PHASES).map(distance).fold(0.0, f32::max);
    let first = (1..PHASES).find(|&phase| distance(phase) >= radius).unwrap_or(1);
    let last = (1..PHASES).rfind(|&phase| distance(phase) >= radius).unwrap_or(1);
    first..last + 1
}

/// The spread of some steps, unless they are too small or some other movement than the template's.
fn spread_if_alike(alignment: &Alignment, steps: &Range<usize>) -> Option<f32> {
    let with_rest = steps.start.saturating_sub(1)..alignment.path.len().min(steps.end + 1);
    let found = &alignment.steps[with_rest.clone()];
    let usual = alignment.path[with_rest].iter().map(|&phase| alignment.template.at(phase));
    let found_mean = mean(found);
    let usual_mean = usual.clone().sum::<Pose>() * (found.len() as f32).recip();
    let [mut products, mut found_squares, mut usual_squares] = [Pose::default(); 3];
    for (&found, usual) in found.iter().zip(usual) {
        let (found, usual) = (found - found_mean, usual - usual_mean);
        products += found.times(usual);
        found_squares += found.times(found);
        usual_squares += usual.times(usual);
    }
    let [product, found_square, usual_square] =
        [products, found_squares, usual_squares].map(Pose::total);
    let is_alike = product > LEAST_LIKENESS * (found_square * usual_square).sqrt();
    let is_large = product > LEAST_SIZE * usual_square;
    (is_alike && is_large && steps.len() >= 2).then(|| (found_square / found.len() as f32).sqrt())
}
