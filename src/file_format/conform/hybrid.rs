//! Java's old calendar, which is Julian until 1582-10-04 and Gregorian from the next day, the 15th.
//! Both calendars count days from 1970; a conversion keeps the year, month and day.

use crate::values::calendar::{DAYS_TO_EPOCH, civil_from_days, days_from_civil, days_in_month};

/// 1582-10-15, from which on the calendars agree.
pub(crate) const REFORM_DAY: i64 = -141_427;
/// From the Julian 0000-03-01 to 1970-01-01.
const JULIAN_DAYS_TO_EPOCH: i64 = DAYS_TO_EPOCH + 2;

/// The Gregorian day with a hybrid day's date, and whether there is one. A leap day that only the
/// Julian calendar has becomes March 1.
pub(crate) fn to_gregorian(days: i64) -> (i64, bool) {
    if days >= REFORM_DAY {
        return (days, true);
    }
    let quarters = 4 * (days + JULIAN_DAYS_TO_EPOCH) + 3;
    let (year, day_of_year) = (quarters.div_euclid(1461), quarters.rem_euclid(1461) / 4);
    let exists = day_of_year < 365 || days_in_month(year + 1, 2) == 29;
    (days_from_civil(year, 3, 1) + day_of_year, exists)
}

/// The hybrid day with a Gregorian day's date, and whether there is one. The ten days that the
/// reform skipped become ten days later.
pub(crate) fn from_gregorian(days: i64) -> (i64, bool) {
    if days >= REFORM_DAY {
        return (days, true);
    }
    let (year, month, _) = civil_from_days(days);
    let year = year - i64::from(month <= 2);
    let day_of_year = days - days_from_civil(year, 3, 1);
    let julian = year * 365 + year.div_euclid(4) + day_of_year - JULIAN_DAYS_TO_EPOCH;
    (julian, julian < REFORM_DAY)
}
