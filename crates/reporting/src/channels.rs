//! Picks the few channels in which a report draws the prototypes.

use ndarray::Array1;
use nnksc_coding::argmax;
use nnksc_commands::Prototypes;
use nnksc_core::Channel;

/// So many plots fit side by side on the page.
pub(crate) const MAX_CHANNELS: usize = 6;

/// Gives the positions, in ascending order, of heavy channels that vary much and not alike.
/// `weights` are by the names of the parts that views of single channels have.
pub(crate) fn most_telling(
    channels: &[Channel],
    weights: &[(String, f64)],
    prototypes: &Prototypes,
) -> Vec<usize> {
    let equal_weight = 1.0 / channels.len() as f64;
    let weighted_curve = |(column, channel): (usize, &Channel)| {
        let part = weights.iter().find(|(part, _)| covers(part, &channel.name));
        let weight = part.map_or(equal_weight, |&(_, weight)| weight);
        let columns = prototypes.by_atom.iter().map(|(_, motion)| motion.values.column(column));
        let values = Array1::from_iter(columns.flatten().copied());
        let centred = &values - values.mean().unwrap_or(0.0);
        (column, centred * (weight / prototypes.scales[column]))
    };
    let mut curves: Vec<_> = channels.iter().enumerate().map(weighted_curve).collect();

    let mut picked = Vec::new();
    while picked.len() < MAX_CHANNELS {
        let energies = curves.iter().map(|(_, curve)| curve.dot(curve));
        let Some((best, energy)) = argmax(energies.enumerate()) else { break };
        let (column, shown) = curves.swap_remove(best);
        picked.push(column);
        // Each counts only what those before it leave, or a hand would come with all its fingers.
        for (_, curve) in &mut curves {
            let share = curve.dot(&shown) / energy.max(f64::MIN_POSITIVE);
            curve.scaled_add(-share, &shown);
        }
    }
    picked.sort_unstable();
    picked
}

/// A part is one channel, or a range such as `hand.x..hand.z`. A range covers its two ends, and
/// every channel of the same point as one of them.
fn covers(part: &str, channel: &str) -> bool {
    fn point_of(name: &str) -> Option<&str> {
        name.rsplit_once('.').map(|(point, _axis)| point)
    }
    let is_range = part.contains("..");
    let shares_point = |end| point_of(end).is_some_and(|point| point_of(channel) == Some(point));
    part.split("..").any(|end| end == channel || is_range && shares_point(end))
}
