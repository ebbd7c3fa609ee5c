//! Finds line ends from the back.

use std::ops::Range;

use memchr::memmem;

use crate::row_format::{LineEnd, Lines};

/// Whether two matches can overlap, as in `|||` for `||`. Which of them ends a line then depends
/// on all the text before.
pub(super) fn overlaps_itself(line_end: &LineEnd) -> bool {
    let end = line_end.written();
    (1..end.len()).any(|shift| end.starts_with(&end[shift..]))
}

/// The last line end in `text`, which starts at the start of a line.
pub(super) fn last_line_end(line_end: &LineEnd, text: &[u8]) -> Option<Range<usize>> {
    let LineEnd::Custom(end) = line_end else {
        let at = memchr::memrchr2(b'\n', b'\r', text)?;
        return Some(at - usize::from(text[..=at].ends_with(b"\r\n"))..at + 1);
    };
    let mut at = memmem::rfind(text, end)?;
    if overlaps_itself(line_end) {
        // Go back to a match that no earlier one reaches into, then forward as a reader would.
        loop {
            let from = at.saturating_sub(end.len() - 1);
            let mut nearby = text[from..at + end.len() - 1].windows(end.len());
            let Some(earlier) = nearby.position(|window| window == end) else { break };
            at = from + earlier;
        }
        at += memmem::find_iter(&text[at..], end).last()?;
    }
    Some(at..at + end.len())
}

/// Where the last `count` lines or fewer start, and how many they are.
pub(in crate::file_format) fn before_last_lines(lines: &Lines, count: usize) -> (usize, usize) {
    let (mut start, mut found) = (lines.data.len(), 0);
    let mut end = last_line_end(&lines.line_end, &lines.data);
    while found < count && start > 0 {
        if let Some(own) = end.clone().filter(|end| end.end == start) {
            end = last_line_end(&lines.line_end, &lines.data[..own.start]);
        }
        start = end.as_ref().map_or(0, |end| end.end);
        found += 1;
    }
    (start, found)
}
