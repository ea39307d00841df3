//! The beta distribution, and the two others that follow from it.

/// The continued fraction has converged once a step changes it by less than this share.
const TOLERANCE: f64 = 1e-14;
/// It takes about the root of the larger parameter in steps, so this suffices for any study.
const MAX_STEPS: usize = 100_000;
/// So many halvings find a quantile to 1e-14.
const HALVINGS: usize = 48;

/// The chance that a value of Beta(a, b) is at most x: the regularised incomplete beta function.
fn beta_cdf(x: f64, a: f64, b: f64) -> f64 {
    if x <= 0.0 || x >= 1.0 {
        return x.clamp(0.0, 1.0);
    }
    // The fraction converges quickly only below the mean.
    if x > (a + 1.0) / (a + b + 2.0) {
        return 1.0 - beta_cdf_below_mean(1.0 - x, b, a);
    }
    beta_cdf_below_mean(x, a, b)
}

/// Evaluates the function's continued fraction from the front, by Lentz's method.
fn beta_cdf_below_mean(x: f64, a: f64, b: f64) -> f64 {
    let not_zero = |value: f64| if value == 0.0 { 1e-300 } else { value };
    let (mut fraction, mut numerator_ratio, mut denominator_ratio) = (1.0, 1.0, 0.0);
    for step in 1..MAX_STEPS {
        let m = (step / 2) as f64;
        let term = match step % 2 {
            0 => m * (b - m) * x / ((a + 2.0 * m - 1.0) * (a + 2.0 * m)),
            _ => -(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0)),
        };
        denominator_ratio = not_zero(1.0 + term * denominator_ratio).recip();
        numerator_ratio = not_zero(1.0 + term / numerator_ratio);
        let change = numerator_ratio * denominator_ratio;
        fraction *= change;
        if (change - 1.0).abs() < TOLERANCE {
            break;
        }
    }
    let log_beta = libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
    libm::exp(a * libm::log(x) + b * libm::log1p(-x) - log_beta) / (a * fraction)
}

/// The value that Beta(a, b) stays below with this chance.
pub(crate) fn beta_quantile(chance: f64, a: f64, b: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..HALVINGS {
        let middle = f64::midpoint(low, high);
        if beta_cdf(middle, a, b) < chance { low = middle } else { high = middle }
    }
    f64::midpoint(low, high)
}

/// The size that Student's t exceeds, in either direction, with this chance.
pub(crate) fn critical_t(chance: f64, degrees_of_freedom: f64) -> f64 {
    let share = beta_quantile(chance, degrees_of_freedom / 2.0, 0.5);
    (degrees_of_freedom * (1.0 - share) / share).sqrt()
}

/// The chance of at least so many heads in tosses of a fair coin. Neither number need be whole.
pub(crate) fn chance_of_heads(heads: f64, tosses: f64) -> f64 {
    beta_cdf(0.5, heads, tosses - heads + 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closed_forms_and_tabled_values_are_met() {
        let is_near = |value: f64, expected: f64| (value - expected).abs() < 1e-6;
        assert!(is_near(beta_cdf(0.3, 4.0, 1.0), 0.3_f64.powi(4)));
        assert!(is_near(
            beta_cdf(0.9, 0.5, 0.5),
            0.9_f64.sqrt().asin() / std::f64::consts::FRAC_PI_2
        ));
        assert!(is_near(beta_cdf(0.5, 2e5, 2e5), 0.5));
        assert!(is_near(beta_quantile(0.025, 10.0, 1.0), 0.025_f64.powf(0.1)));
        assert!(is_near(critical_t(0.05, 1.0), 12.706205));
        assert!(is_near(critical_t(0.05, 10.0), 2.228139));
        assert!(is_near(chance_of_heads(8.0, 10.0), 56.0 / 1024.0));
    }
}
