//! DATE, TIMESTAMP and TIMESTAMP WITH LOCAL TIME ZONE.

use std::io::Write as _;

use arrow_schema::TimeUnit;
use fearless_simd::Simd;

use super::TextCells;
use super::cells::Slots;
use crate::error::Result;
use crate::options::TimeZone;
use crate::report::{FaultKind, Faults};
use crate::simd::write_digits::{significant_end, spell_groups};
use crate::simd::write_join::Span;
use crate::values::calendar::{DAYS_TO_EPOCH, SECONDS_PER_DAY, civil_from_days};

/// 0000-03-01 to 9999-12-31, which the vector path spells.
const FIRST_DAY: i64 = -DAYS_TO_EPOCH;
const DAY_COUNT: u64 = (DAYS_TO_EPOCH + 2_932_897) as u64;
const DATE_LEN: usize = 10;
const SECONDS_END: u32 = 19;

const DATES: &[u8; 32] = b"0000-00-000000000000-00-00000000";
const TIMESTAMPS: &[u8; 32] = b"0000-00-00 00:00:00.000000000000";

/// The group `yyyy0mm0` and the day of the month, for a day counted from 0000-03-01. This is
/// `civil_from_days` in 32 bits, which do eight days in one vector.
#[inline(always)]
fn date_groups(day: u32) -> (u32, u32) {
    let quarters = day.min(DAY_COUNT as u32 - 1) * 4 + 3;
    let century = quarters / 146_097;
    let quarters = (quarters - century * 146_097) | 3;
    let year = quarters / 1461;
    let month_and_day = (quarters - year * 1461) / 4 * 2141 + 197_913;
    let (month, day) = (month_and_day >> 16, ((month_and_day & 0xffff) * 31_345) >> 26);
    let next_year = if month > 12 { 10_000 - 120 } else { 0 };
    ((century * 100 + year) * 10_000 + month * 10 + next_year, day + 1)
}

/// Appends the days from 1970 in `days`.
#[inline(always)]
pub(super) fn dates<S: Simd>(
    simd: S,
    days: &[i64],
    cells: &mut TextCells,
    faults: &mut Faults,
) -> Result<()> {
    let (first, bytes, ahead) = (cells.len(), days.len() * 16, cells.ahead);
    let Slots { base, text, spans } = cells.slots(days.len(), bytes)?;
    let mut latest = 0;
    for (slot, &day) in text.as_chunks_mut::<16>().0.iter_mut().zip(days) {
        let day = (day - FIRST_DAY) as u32;
        latest = latest.max(day);
        let (year_and_month, day) = date_groups(day);
        slot[..8].copy_from_slice(&u64::from(year_and_month).to_le_bytes());
        slot[8..].copy_from_slice(&u64::from(day * 1_000_000).to_le_bytes());
    }
    spell_groups(simd, &mut text[..bytes.next_multiple_of(32)], DATES, ahead);
    for (index, span) in spans.iter_mut().enumerate() {
        *span = Span::new(base + index * 16, DATE_LEN);
    }
    if u64::from(latest) >= DAY_COUNT {
        respell_far_days(days.iter().copied(), first, -9999..=9999, cells, faults)?;
    }
    Ok(())
}

/// Mends the cells from `first` on whose days the vector path does not spell.
#[cold]
fn respell_far_days(
    days: impl Iterator<Item = i64>,
    first: usize,
    readable_years: std::ops::RangeInclusive<i64>,
    cells: &mut TextCells,
    faults: &mut Faults,
) -> Result<()> {
    let mut text = Vec::new();
    for (index, day) in days.enumerate().filter(|(_, day)| (day - FIRST_DAY) as u64 >= DAY_COUNT) {
        let (year, month, day) = civil_from_days(day);
        let sign = match year {
            ..0 => "-",
            0..10_000 => "",
            10_000.. => "+",
        };
        text.clear();
        write!(text, "{sign}{:04}-{month:02}-{day:02}", year.abs())?;
        text.extend_from_slice(&cells.get(first + index)[DATE_LEN..]);
        cells.replace(first + index, &text)?;
        if !readable_years.contains(&year) {
            let message = || format!("Hive cannot read the year {year}");
            faults.note(FaultKind::Overflow, index, &text, message);
        }
    }
    Ok(())
}

/// Divides `times` by `DIVISOR`, rounding down, and hands each remainder to `keep` with its part.
#[inline(always)]
fn divide<const DIVISOR: i64>(times: &mut [i64], parts: &mut [i64], keep: impl Fn(&mut i64, i64)) {
    let mut signs = 0;
    times.iter().for_each(|time| signs |= time);
    if signs < 0 {
        for (time, part) in times.iter_mut().zip(parts) {
            keep(part, time.rem_euclid(DIVISOR));
            *time = time.div_euclid(DIVISOR);
        }
    } else {
        // The mask tells the compiler that there are no signs to mind.
        for (time, part) in times.iter_mut().zip(parts) {
            keep(part, (*time & i64::MAX) % DIVISOR);
            *time = (*time & i64::MAX) / DIVISOR;
        }
    }
}

/// Appends microseconds or nanoseconds from the first half of `numbers`; the rest is scratch space.
/// With a zone they are instants, written as its wall clock and its name.
#[inline(always)]
pub(super) fn timestamps<S: Simd>(
    simd: S,
    numbers: &mut [i64],
    unit: TimeUnit,
    zone: Option<&NamedZone>,
    cells: &mut TextCells,
    faults: &mut Faults,
) -> Result<()> {
    let (times, parts) = numbers.split_at_mut(numbers.len() / 2);
    match unit {
        TimeUnit::Nanosecond => divide::<1_000_000_000>(times, parts, |part, nanos| *part = nanos),
        _ => divide::<1_000_000>(times, parts, |part, micros| *part = micros * 1000),
    }
    if let Some(zone) = zone {
        zone.to_wall_clock(times, faults);
    }
    divide::<SECONDS_PER_DAY>(times, parts, |part, seconds| *part |= seconds << 32);

    let (first, bytes, ahead) = (cells.len(), times.len() * 32, cells.ahead);
    let Slots { base, text, spans } = cells.slots(times.len(), bytes)?;
    let slots = text.as_chunks_mut::<32>().0.iter_mut();
    let mut latest = 0;
    for ((slot, &day), &part) in slots.zip(&*times).zip(&*parts) {
        let day = (day - FIRST_DAY) as u32;
        latest = latest.max(day);
        let (year_and_month, day) = date_groups(day);
        let (seconds, nanos) = ((part >> 32) as u32, part as u32);
        let minutes = (seconds / 4 * 34_953) >> 19;
        let hours = (minutes * 1093) >> 16;
        let groups = [
            year_and_month,
            day * 1_000_000 + hours * (1000 - 60) + minutes,
            (seconds - minutes * 60) * 100_000 + nanos / 100_000,
            nanos % 100_000 * 1000,
        ];
        for (target, group) in slot.as_chunks_mut::<8>().0.iter_mut().zip(groups) {
            *target = u64::from(group).to_le_bytes();
        }
    }
    spell_groups(simd, &mut text[..bytes], TIMESTAMPS, ahead);
    let shortest = if zone.is_some() { SECONDS_END + 2 } else { SECONDS_END };
    for (index, (slot, span)) in text.as_chunks::<32>().0.iter().zip(spans).enumerate() {
        let len = significant_end(simd, slot, TIMESTAMPS).max(shortest);
        *span = Span { start: (base + index * 32) as u32, len };
    }

    if let Some(zone) = zone {
        zone.append_name(first, cells)?;
    }
    if u64::from(latest) >= DAY_COUNT {
        // Hive's own `+` before a long year reads back only where a zone follows.
        let years = -999_999_999..=if zone.is_some() { 999_999_999 } else { 9999 };
        respell_far_days(times.iter().copied(), first, years, cells, faults)?;
    }
    Ok(())
}

/// A time zone, and what follows a time in it.
#[derive(Clone, Debug)]
pub(super) struct NamedZone {
    zone: TimeZone,
    pub suffix: Vec<u8>,
}

impl NamedZone {
    pub fn new(zone: &TimeZone) -> Self {
        Self { zone: zone.clone(), suffix: format!(" {}", java_name(zone)).into() }
    }

    fn to_wall_clock(&self, seconds: &mut [i64], faults: &mut Faults) {
        if self.zone.name() == "UTC" {
            return;
        }
        for (index, time) in seconds.iter_mut().enumerate() {
            let offset = self.zone.offset_at_instant(*time);
            *time = time.saturating_add(offset.into());
            if self.zone.offset_at_wall_clock(*time) != offset {
                faults.note(FaultKind::Ambiguous, index, b"", || {
                    let zone = self.zone.name();
                    format!("clocks in {zone} show this time twice, and it would read back as the first; write in UTC")
                });
            }
        }
    }

    fn append_name(&self, first: usize, cells: &mut TextCells) -> Result<()> {
        let width = 32 + self.suffix.len();
        let (old, slots) = cells.rewrite(first, (cells.len() - first) * width)?;
        for (index, span) in slots.spans.iter_mut().enumerate() {
            let (slot, len) = (&mut slots.text[index * width..], span.len as usize);
            slot[..32].copy_from_slice(&old[span.start as usize..][..32]);
            slot[len..len + self.suffix.len()].copy_from_slice(&self.suffix);
            *span = Span::new(slots.base + index * width, len + self.suffix.len());
        }
        Ok(())
    }
}

/// The name that Java gives a zone, which is the only spelling that Hive reads.
fn java_name(zone: &TimeZone) -> String {
    let (name, offset) = (zone.name(), zone.offset_at_instant(0));
    let prefix = ["UTC", "GMT", "UT"].into_iter().find(|prefix| name.starts_with(prefix));
    let rest = &name[prefix.map_or(0, str::len)..];
    if !rest.starts_with(['+', '-']) {
        let region = jiff::tz::db().get(name).ok();
        let region = region.as_ref().and_then(|region| region.iana_name());
        // Java lacks these names of the time zone database.
        match region.unwrap_or(name) {
            "EST" | "MST" | "HST" => {}
            "ROC" => return "Asia/Taipei".into(),
            name => return name.into(),
        }
    }
    let (sign, seconds) = (if offset < 0 { '-' } else { '+' }, offset.abs());
    let minutes =
        format!("{}{sign}{:02}:{:02}", prefix.unwrap_or(""), seconds / 3600, seconds / 60 % 60);
    match seconds {
        0 => prefix.unwrap_or("Z").into(),
        _ if seconds % 60 == 0 => minutes,
        _ => format!("{minutes}:{:02}", seconds % 60),
    }
}
