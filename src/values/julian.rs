//! The calendar of `java.sql.Date`, in which Hive 2 counts days: Julian before 1582-10-15.

use super::calendar::{DAYS_TO_EPOCH, civil_from_days, days_from_civil};

/// 1582-10-15.
pub(crate) const FIRST_GREGORIAN_DAY: i64 = -141_427;
/// From the Julian 0000-03-01 to 1970-01-01.
const JULIAN_DAYS_TO_EPOCH: i64 = DAYS_TO_EPOCH + 2;

/// The Gregorian day that has the year, month and day that Hive 2 gives to `days`.
pub(crate) fn from_hybrid(days: i64) -> i64 {
    if days >= FIRST_GREGORIAN_DAY {
        return days;
    }
    let quarters = 4 * (days + JULIAN_DAYS_TO_EPOCH) + 3;
    days_from_civil(quarters.div_euclid(1461), 3, 1) + quarters.rem_euclid(1461) / 4
}

/// The reverse of [`from_hybrid`], except for the ten days that the change of calendar left out.
pub(crate) fn to_hybrid(days: i64) -> i64 {
    if days >= FIRST_GREGORIAN_DAY {
        return days;
    }
    let (year, month, _) = civil_from_days(days);
    let year = year - i64::from(month <= 2);
    let since_march = days - days_from_civil(year, 3, 1);
    365 * year + year.div_euclid(4) + since_march - JULIAN_DAYS_TO_EPOCH
}
