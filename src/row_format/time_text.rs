//! Dates and times that were read in some other way, in the text that the shared decoders take.

use std::fmt;

use super::tree::{At, Texts};
use crate::values::calendar::{SECONDS_PER_DAY, civil_from_days};
use crate::values::read::time_pattern::TimestampFormats;

/// Days from 1970.
pub(super) struct DateText(pub i64);

/// Seconds from 1970, and nanoseconds.
pub(super) struct TimestampText(pub i64, pub u32);

impl fmt::Display for DateText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (year, month, day) = civil_from_days(self.0);
        let sign = if year < 0 { "-" } else { "" };
        write!(f, "{sign}{:04}-{month:02}-{day:02}", year.abs())
    }
}

impl fmt::Display for TimestampText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (date, time) =
            (DateText(self.0.div_euclid(SECONDS_PER_DAY)), self.0.rem_euclid(SECONDS_PER_DAY));
        write!(f, "{date} {:02}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60)?;
        let (mut fraction, mut digits) = (self.1, 9);
        while fraction > 0 && fraction % 10 == 0 {
            (fraction, digits) = (fraction / 10, digits - 1);
        }
        if fraction > 0 { write!(f, ".{fraction:0digits$}") } else { Ok(()) }
    }
}

impl Texts<'_> {
    /// Pushes a date for Java's own parser, which unlike delimited text takes one under 8 bytes.
    #[inline]
    pub(super) fn push_date(&mut self, text: &[u8]) {
        if text.len() >= 8 {
            return self.push(text);
        }
        self.push_with(|padded| padded.extend(text.iter().chain(b"        ").take(8)));
    }

    /// Pushes a timestamp, in the default spelling if one of `formats` reads it.
    #[inline]
    pub(super) fn push_timestamp(
        &mut self,
        text: &[u8],
        formats: Option<&TimestampFormats>,
        at: &mut At<'_>,
    ) {
        let Some((seconds, nanos, loss)) = formats.and_then(|formats| formats.parse_noting(text))
        else {
            return self.push(text);
        };
        if let Some(loss) = loss {
            at.note(loss.kind, text, || loss.message.into());
        }
        self.push_display(TimestampText(seconds, nanos));
    }
}
