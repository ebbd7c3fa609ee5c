//! Fields to a date and a time, as `java.time` resolves them and Hive then fills them in.

use std::ops::RangeInclusive;

use super::Loss;
use super::compile::{Field, Style};
use super::scan::Fields;
use crate::options::TimeZone;
use crate::report::FaultKind;
use crate::values::calendar::{SECONDS_PER_DAY, civil_from_days, days_from_civil, days_in_month};

const YEARS: RangeInclusive<i64> = -999_999_999..=999_999_999;
const LARGEST_OFFSET: i64 = 18 * 3600;

const NO_SUCH_DAY: Loss = Loss {
    kind: FaultKind::Overflow,
    message: "the month has no such day, and Hive takes its last",
};
const LEAP_DAY: Loss = Loss {
    kind: FaultKind::Truncated,
    message: "under timestamp.formats, Hive reads February 29 as February 28",
};
const NO_HALF_DAY: Loss = Loss {
    kind: FaultKind::Truncated,
    message: "Hive drops the hour of a pattern that has `hh` without `a`; 0 to 23 is `HH`",
};
const WEEK_YEAR: Loss = Loss {
    kind: FaultKind::Truncated,
    message: "Hive drops the year of a pattern that has `YYYY`; the calendar year is `yyyy`",
};

/// Fields, with the date and the time that they amount to.
pub(super) struct Resolved {
    fields: Fields,
    /// Days from 1970.
    date: Option<i64>,
    /// Seconds from midnight.
    time: Option<i64>,
    loss: Option<Loss>,
}

impl Fields {
    /// The field's value, if it has one. Fails if that is out of range.
    fn within(&self, field: Field, range: RangeInclusive<i64>) -> Option<Option<i64>> {
        let value = self.get(field);
        value.is_none_or(|value| range.contains(&value)).then_some(value)
    }

    fn agrees(&self, field: Field, value: i64) -> bool {
        self.get(field).is_none_or(|given| given == value)
    }

    pub(super) fn resolve(mut self, style: Style) -> Option<Resolved> {
        self.within(Field::Offset, -LARGEST_OFFSET..=LARGEST_OFFSET)?;
        let (date, is_clamped) = self.date()?;
        let time = self.time(style)?;
        if is_clamped && style == Style::Iso8601 {
            return None;
        }
        let date = date.map(|days| days + time.unwrap_or(0) / SECONDS_PER_DAY);
        let time = time.map(|seconds| seconds % SECONDS_PER_DAY);
        Some(Resolved { fields: self, date, time, loss: is_clamped.then_some(NO_SUCH_DAY) })
    }

    /// The date, if the fields give a whole one, and whether its day was past the month's end.
    fn date(&mut self) -> Option<(Option<i64>, bool)> {
        if let Some(year) = self.within(Field::YearOfEra, 1..=*YEARS.end())? {
            let is_before_christ = self.get(Field::Era) == Some(0);
            self.set(Field::Year, if is_before_christ { 1 - year } else { year })?;
        }
        let year = self.within(Field::Year, YEARS)?;
        let month = self.within(Field::Month, 1..=12)?;
        let day = self.within(Field::Day, 1..=31)?;
        let (days, is_clamped) = match (year, month, day, self.get(Field::DayOfYear)) {
            (Some(year), Some(month), Some(day), day_of_year) => {
                let last = days_in_month(year, month as u32);
                let days = days_from_civil(year, month as u32, last.min(day as u32));
                let agrees = |given| given == days - days_from_civil(year, 1, 1) + 1;
                day_of_year.is_none_or(agrees).then_some((days, day > last.into()))?
            }
            (Some(year), _, _, Some(day_of_year @ 1..=366)) => {
                let days = days_from_civil(year, 1, 1) + day_of_year - 1;
                let civil = civil_from_days(days);
                let agrees = civil.0 == year
                    && self.agrees(Field::Month, civil.1.into())
                    && self.agrees(Field::Day, civil.2.into());
                agrees.then_some((days, false))?
            }
            (Some(_), _, _, Some(_)) => return None,
            _ => return Some((None, false)),
        };
        // 1970 began on a Thursday.
        self.agrees(Field::Weekday, (days + 3).rem_euclid(7)).then_some((Some(days), is_clamped))
    }

    /// The time, if the fields give one. `24:00` is a whole day.
    fn time(&mut self, style: Style) -> Option<Option<i64>> {
        if let Some(hour) = self.within(Field::ClockHour, 0..=24)? {
            self.set(Field::Hour, hour % 24)?;
        }
        if let Some(hour) = self.within(Field::ClockHourOfHalf, 0..=12)? {
            self.set(Field::HourOfHalf, hour % 12)?;
        }
        let minute = self.within(Field::Minute, 0..=59)?;
        let nano = self.within(Field::Nano, 0..=999_999_999)?;
        let is_last_minute = self.get(Field::Hour) == Some(23) && minute == Some(59);
        let last_second = if style == Style::Iso8601 && is_last_minute { 60 } else { 59 };
        let second = self.within(Field::Second, 0..=last_second)?;
        if let Some(half) = self.get(Field::HalfDay) {
            match self.within(Field::HourOfHalf, 0..=11)? {
                Some(hour) => self.set(Field::Hour, half * 12 + hour)?,
                // "PM" alone is the middle of the afternoon.
                None if self.get(Field::Hour).or(minute).or(second).or(nano).is_none() => {
                    self.set(Field::Hour, half * 12 + 6)?;
                }
                None => {}
            }
        }
        let has_gap = minute.is_none() && second.is_some() || second.is_none() && nano.is_some();
        let Some(hour) = self.within(Field::Hour, 0..=24)?.filter(|_| !has_gap) else {
            return Some(None);
        };
        let seconds = hour * 3600 + minute.unwrap_or(0) * 60 + second.unwrap_or(0).min(59);
        let is_valid = (hour < 24 || seconds == SECONDS_PER_DAY && nano.unwrap_or(0) == 0)
            && self.agrees(Field::HalfDay, hour % 24 / 12)
            && self.agrees(Field::HourOfHalf, hour % 12);
        is_valid.then_some(Some(seconds))
    }
}

impl Resolved {
    fn nanos(&self) -> u32 {
        self.fields.get(Field::Nano).unwrap_or(0) as u32
    }

    /// The offset that the text gives to this wall-clock time.
    fn offset(&self, seconds: i64) -> Option<i64> {
        let of_zone = || Some(self.fields.zone.as_ref()?.offset_at_wall_clock(seconds).into());
        self.fields.get(Field::Offset).or_else(of_zone)
    }

    pub fn is_exact(&self) -> bool {
        let has_time = [Field::Hour, Field::HourOfHalf, Field::Minute]
            .iter()
            .any(|&it| self.fields.get(it).is_some());
        self.loss.is_none() && has_time == self.time.is_some()
    }

    pub fn instant(&self, zone: &TimeZone) -> Option<(i64, u32)> {
        let seconds = self.date? * SECONDS_PER_DAY + self.time.unwrap_or(0);
        let offset = self.offset(seconds);
        let offset = offset.unwrap_or_else(|| zone.offset_at_wall_clock(seconds).into());
        Some((seconds - offset, self.nanos()))
    }

    pub fn wall_clock(&self) -> Option<(i64, u32, Option<Loss>)> {
        if let (Some(date), Some(time)) = (self.date, self.time) {
            let seconds = date * SECONDS_PER_DAY + time;
            if let Some(offset) = self.offset(seconds) {
                return Some((seconds - offset, self.nanos(), self.loss));
            }
        }
        let part = |field, default| self.fields.get(field).unwrap_or(default);
        let time = self.time.unwrap_or_else(|| {
            part(Field::Hour, 0) * 3600 + part(Field::Minute, 0) * 60 + part(Field::Second, 0)
        });
        let (year, month, day) = self.date.map_or_else(
            || (part(Field::Year, 1970), part(Field::Month, 1) as u32, part(Field::Day, 1) as u32),
            civil_from_days,
        );
        // Hive sets the day and the month on a date in 1970, and only then the year.
        let last = days_in_month(1970, month);
        let lost =
            |given, made| self.fields.get(given).is_some() && self.fields.get(made).is_none();
        let loss = match self.loss {
            None if lost(Field::WeekYear, Field::Year) => Some(WEEK_YEAR),
            None if lost(Field::HourOfHalf, Field::Hour) => Some(NO_HALF_DAY),
            None if day > last => Some(if self.date.is_some() { LEAP_DAY } else { NO_SUCH_DAY }),
            loss => loss,
        };
        let days = days_from_civil(year, month, day.min(last));
        Some((days * SECONDS_PER_DAY + time, self.nanos(), loss))
    }
}
