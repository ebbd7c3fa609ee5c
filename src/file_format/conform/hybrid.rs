//! Changes of calendar that say whether the date exists in the other.

pub(crate) use crate::values::julian::FIRST_GREGORIAN_DAY as REFORM_DAY;
use crate::values::julian::{from_hybrid, to_hybrid};

/// The Gregorian day with a hybrid day's date, and whether there is one. A leap day that only the
/// Julian calendar has becomes March 1.
pub(crate) fn to_gregorian(days: i64) -> (i64, bool) {
    let gregorian = from_hybrid(days);
    (gregorian, to_hybrid(gregorian) == days)
}

/// The hybrid day with a Gregorian day's date, and whether there is one. The ten days that the
/// reform skipped become ten days later.
pub(crate) fn from_gregorian(days: i64) -> (i64, bool) {
    let hybrid = to_hybrid(days);
    (hybrid, from_hybrid(hybrid) == days)
}
