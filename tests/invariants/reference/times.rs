//! Hive's grammar of dates, timestamps and intervals.

use hive_serde::{Column, HiveType, TimestampUnit};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use serde_json::Value;

use super::leaves::{groups, regex};
use crate::support::to_json::{self, NANOS_PER_DAY, NANOS_PER_SECOND, clock, month_start};

/// An empty part is zero, and one too long to hold is out of every range.
fn number(digits: &str) -> i64 {
    if digits.is_empty() { 0 } else { digits.parse().unwrap_or(i64::MAX) }
}

fn nanos(fraction: &str) -> i128 {
    format!("{fraction:0<9}")[..9].parse().unwrap()
}

fn days([year, month, day]: [&str; 3], clamps: bool) -> Option<i64> {
    let is_minus_zero = year.starts_with('-') && number(year) == 0;
    let (year, month, day) = (number(year), number(month), number(day));
    if is_minus_zero || year.abs() > 999_999_999 || !(1..=12).contains(&month) {
        return None;
    }
    let length = month_start(year + month / 12, month % 12 + 1) - month_start(year, month);
    let last = if clamps { 31 } else { length };
    (1..=last).contains(&day).then(|| month_start(year, month) + day.min(length) - 1)
}

fn time_of_day([hour, minute, second, fraction]: [&str; 4]) -> Option<i128> {
    let (hour, minute, second) = (number(hour), number(minute), number(second));
    (hour < 24 && minute < 60 && second < 60).then(|| {
        i128::from(hour * 3600 + minute * 60 + second) * NANOS_PER_SECOND + nanos(fraction)
    })
}

fn shown(nanos: i128) -> String {
    let days = nanos.div_euclid(NANOS_PER_DAY) as i64;
    format!("{} {}", to_json::date(days), clock(nanos.rem_euclid(NANOS_PER_DAY)))
}

pub fn date(text: &[u8]) -> Option<String> {
    let parts = groups!(text, r"[\x00-\x20]*(-?\d{1,4})-(\d\d?)-(\d\d?)(?:\D.*)?")?;
    Some(to_json::date(days(parts, false)?))
}

pub fn timestamp(text: &[u8]) -> Option<String> {
    let plain = groups!(
        text,
        r"[\x00-\x20]*(-?\d{1,10})-(\d\d?)-(\d\d?) (\d\d?):(\d\d?):(\d\d?)(?:\.(\d{1,9}))?[\x00-\x20]*"
    );
    let [year, month, day, time @ ..]: [_; 7] = plain.or_else(|| {
        groups!(
            text,
            r"[\x00-\x20]*(\d{4}|-\d{4,10}|\+\d{5,10})-(\d\d)-(\d\d)",
            r"[Tt](\d\d):(\d\d)(?::(\d\d)(?:\.(\d{0,9}))?)?[\x00-\x20]*"
        )
    })?;
    Some(shown(i128::from(days([year, month, day], false)?) * NANOS_PER_DAY + time_of_day(time)?))
}

pub fn zone(name: &str) -> Option<TimeZone> {
    let offset =
        groups!(name.as_bytes(), r"Z|UT|(?:UTC|GMT|UT)?([+-])(\d\d):([0-5]\d)(?::([0-5]\d))?");
    let Some([sign, hours, minutes, seconds]) = offset else {
        let is_javas = |zone: &TimeZone| {
            zone.iana_name() == Some(name) && !["EST", "MST", "HST", "ROC"].contains(&name)
        };
        return TimeZone::get(name).ok().filter(is_javas);
    };
    let seconds = (number(hours) * 3600 + number(minutes) * 60 + number(seconds)) as i32;
    let offset = Offset::from_seconds(if sign == "-" { -seconds } else { seconds }).ok()?;
    (seconds <= 18 * 3600).then(|| TimeZone::fixed(offset))
}

pub fn instant(text: &[u8], session: &TimeZone) -> Option<String> {
    let text = regex!(r"([+-])(\d:\d\d)").replace(text, b"${1}0$2");
    let [year, month, day, time @ .., name]: [_; 8] = groups!(
        &text,
        r"(\d{4}|-\d{4,10}|\+\d{5,10})-(\d\d)-(\d\d)(?: (\d\d):(\d\d):(\d\d)(?:\.(\d{1,9}))?)? ?([!-~]*)"
    )?;
    let is_next_midnight = time[..3] == ["24", "00", "00"] && nanos(time[3]) == 0;
    let time = if is_next_midnight { NANOS_PER_DAY } else { time_of_day(time)? };
    let wall_clock = i128::from(days([year, month, day], true)?) * NANOS_PER_DAY + time;
    let zone = if name.is_empty() { session.clone() } else { zone(name)? };
    // The calendar and a zone's first and last rules repeat every 400 years.
    let (seconds, cycle) = (wall_clock.div_euclid(NANOS_PER_SECOND) as i64, 146_097 * 86_400);
    let near =
        jiff::Timestamp::from_second(seconds % cycle + (seconds / cycle).clamp(-2, 2) * cycle);
    let offset = match zone.to_ambiguous_timestamp(Offset::UTC.to_datetime(near.ok()?)).offset() {
        AmbiguousOffset::Unambiguous { offset } => offset,
        AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
    };
    Some(shown(wall_clock - i128::from(offset.seconds()) * NANOS_PER_SECOND))
}

pub fn months(text: &[u8]) -> Option<i64> {
    let [sign, years, months] = groups!(text, r"([+|-]?)(\d+)-(\d+)")?;
    let (years, months) = (i64::from(years.parse::<i32>().ok()?), number(months));
    (months < 12).then(|| (years * 12 + months) * if sign == "-" { -1 } else { 1 })
}

pub fn day_time(text: &[u8]) -> Option<String> {
    let [sign, days, hours, minutes, seconds, fraction] =
        groups!(text, r"([+|-]?)(\d+) (\d+):(\d+):(\d+)(?:\.(\d+))?")?;
    let (days, seconds) = (days.parse::<i32>().ok()?, seconds.parse::<i32>().ok()?);
    if seconds == i32::MAX && fraction.bytes().any(|digit| digit != b'0') {
        return None;
    }
    let time = time_of_day([hours, minutes, "", fraction])?;
    let total = i128::from(days) * NANOS_PER_DAY + i128::from(seconds) * NANOS_PER_SECOND + time;
    let sign = if sign == "-" && total > 0 { "-" } else { "" };
    Some(format!("{sign}{} {}", total / NANOS_PER_DAY, clock(total % NANOS_PER_DAY)))
}

/// Makes one of Hive's rows what Arrow can hold: each timestamp is cut to the unit, or is NULL if
/// it lies beyond 64 bits of it. Returns how many timestamps changed.
pub fn fit_to_unit(row: &mut Value, columns: &[Column], unit: TimestampUnit) -> usize {
    let values = row.as_array_mut().into_iter().flatten();
    values.zip(columns).map(|(value, column)| fit(value, &column.data_type, unit)).sum()
}

fn fit(value: &mut Value, data_type: &HiveType, unit: TimestampUnit) -> usize {
    match (data_type, &mut *value) {
        (HiveType::Struct(fields), _) => fit_to_unit(value, fields, unit),
        (HiveType::Array(item), Value::Array(items)) => {
            items.iter_mut().map(|value| fit(value, item, unit)).sum()
        }
        (HiveType::Union(members), Value::Object(union)) => {
            let member = &members[union["tag"].as_u64().unwrap() as usize];
            fit(&mut union["value"], member, unit)
        }
        (HiveType::Map(key, item), Value::Array(entries)) => {
            let keys: usize = entries.iter_mut().map(|entry| fit(&mut entry[0], key, unit)).sum();
            let mut seen = std::collections::HashSet::from([Value::Null]);
            entries.retain(|entry| keys == 0 || seen.insert(entry[0].clone()));
            keys + entries.iter_mut().map(|entry| fit(&mut entry[1], item, unit)).sum::<usize>()
        }
        (HiveType::Timestamp | HiveType::TimestampLocalTz, Value::String(text)) => {
            if ("1700".."2200").contains(&&text[..4]) && text.ends_with("000") {
                return 0;
            }
            let [year, month, day, time @ ..]: [_; 7] =
                groups!(text.as_bytes(), r"(.+)-(..)-(..) (..):(..):(..)\.(.+)").unwrap();
            let days = month_start(number(year), number(month)) + number(day) - 1;
            let exact = i128::from(days) * NANOS_PER_DAY + time_of_day(time).unwrap();
            let step = if unit == TimestampUnit::Microsecond { 1000 } else { 1 };
            let held = i64::try_from(exact.div_euclid(step)).ok().map(|n| i128::from(n) * step);
            *value = held.map(shown).into();
            usize::from(held != Some(exact))
        }
        _ => 0,
    }
}
