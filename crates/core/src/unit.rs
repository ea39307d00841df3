use std::f64::consts::PI;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Time,
    Length,
    Angle,
    Speed,
    AngularSpeed,
    Acceleration,
    Force,
    Moment,
    Voltage,
    MagneticField,
}

/// A unit that can be converted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub name: &'static str,
    pub quantity: Quantity,
    /// The size of the unit in SI units.
    pub size: f64,
}

const DEGREE: f64 = PI / 180.0;
/// Standard gravity, in m/s².
const GRAVITY: f64 = 9.80665;

/// Each unit's spellings, quantity and size. The first spelling is its name.
const UNITS: [(&[&str], Quantity, f64); 29] = [
    (&["s", "sec", "secs", "second", "seconds"], Quantity::Time, 1.0),
    (&["ms", "msec", "millis", "millisecond", "milliseconds"], Quantity::Time, 1e-3),
    (&["us", "µs", "μs", "micros", "microseconds"], Quantity::Time, 1e-6),
    (&["ns", "nanos", "nanoseconds"], Quantity::Time, 1e-9),
    (&["m", "meter", "meters", "metre", "metres"], Quantity::Length, 1.0),
    (&["cm", "centimeters", "centimetres"], Quantity::Length, 1e-2),
    (&["mm", "millimeters", "millimetres"], Quantity::Length, 1e-3),
    (&["in", "inch", "inches"], Quantity::Length, 0.0254),
    (&["ft", "feet"], Quantity::Length, 0.3048),
    (&["rad", "radian", "radians"], Quantity::Angle, 1.0),
    (&["deg", "degree", "degrees", "°"], Quantity::Angle, DEGREE),
    (&["m/s"], Quantity::Speed, 1.0),
    (&["cm/s"], Quantity::Speed, 1e-2),
    (&["mm/s"], Quantity::Speed, 1e-3),
    (&["rad/s", "rad/sec"], Quantity::AngularSpeed, 1.0),
    (&["deg/s", "deg/sec", "°/s", "dps"], Quantity::AngularSpeed, DEGREE),
    (&["m/s^2", "m/s2", "m/s²", "m/s/s"], Quantity::Acceleration, 1.0),
    (&["mm/s^2", "mm/s2", "mm/s²"], Quantity::Acceleration, 1e-3),
    (&["g"], Quantity::Acceleration, GRAVITY),
    (&["mg"], Quantity::Acceleration, GRAVITY * 1e-3),
    (&["N", "nt"], Quantity::Force, 1.0),
    (&["kN"], Quantity::Force, 1e3),
    (&["N.m", "Nm"], Quantity::Moment, 1.0),
    (&["N.mm", "Nmm", "ntmm"], Quantity::Moment, 1e-3),
    (&["V"], Quantity::Voltage, 1.0),
    (&["mV"], Quantity::Voltage, 1e-3),
    (&["uV", "µV", "μV"], Quantity::Voltage, 1e-6),
    (&["uT", "µT", "μT"], Quantity::MagneticField, 1e-6),
    (&["gauss"], Quantity::MagneticField, 1e-4),
];

impl Unit {
    pub fn parse(text: &str) -> Option<Self> {
        let spells = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(text));
        let &(names, quantity, size) =
            UNITS.iter().find(|(names, ..)| !text.is_empty() && spells(names))?;
        Some(Self { name: names[0], quantity, size })
    }

    /// The size of `text`, if that is a unit of `quantity`.
    pub fn size_of(text: &str, quantity: Quantity) -> Option<f64> {
        Self::parse(text).filter(|unit| unit.quantity == quantity).map(|unit| unit.size)
    }
}
