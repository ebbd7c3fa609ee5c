//! Takes DDL out of what a shell prints around SHOW CREATE TABLE.

use crate::error::Error;

/// The heading of SHOW CREATE TABLE's one column.
const HEADING: &str = "createtab_stmt";

/// DDL without its frame, quotes and log lines. Each line keeps its number.
pub(super) struct Unwrapped {
    pub(super) text: String,
    /// How many characters each line lost at its start.
    shifts: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Wrapping {
    /// Beeline's table: `| ... |`.
    Frame,
    /// Beeline's `csv` and `tsv`: every line in single quotes.
    SingleQuotes,
    /// Beeline's `csv2` and Athena's results: some or all lines in double quotes.
    DoubleQuotes,
    Plain,
}

impl Unwrapped {
    /// `None` if nothing in `pasted` is a shell's.
    pub(super) fn of(pasted: &str) -> Option<Self> {
        let pasted = pasted.trim_start_matches('\u{feff}');
        let wrapping = wrapping(pasted);
        let (mut text, mut shifts) = (String::new(), Vec::new());
        let (mut changed, mut inside) = (wrapping != Wrapping::Plain, false);
        for line in pasted.lines() {
            let (bare, shift) = match wrapping {
                _ if is_noise(line) => ("", 0),
                Wrapping::Frame => unwrap(line, ["| ", "|"], '|', &mut inside, ""),
                Wrapping::SingleQuotes => unwrap(line, ["'"], '\'', &mut inside, ""),
                Wrapping::DoubleQuotes => unwrap(line, ["\""], '"', &mut inside, line),
                Wrapping::Plain => (line, 0),
            };
            changed |= bare.len() < line.len();
            match wrapping {
                Wrapping::DoubleQuotes => text.push_str(&bare.replace("\"\"", "\"")),
                _ => text.push_str(bare),
            }
            text.push('\n');
            shifts.push(shift);
        }
        changed.then_some(Self { text, shifts })
    }

    /// Turns a column of the unwrapped text into that of the pasted text.
    pub(super) fn relocate(&self, error: Error) -> Error {
        let mut place = error.place().clone();
        let shift = place.line.and_then(|line| self.shifts.get(line as usize - 1));
        place.character = place.character.map(|at| at + shift.copied().map_or(0, u64::from));
        error.at(place)
    }
}

fn wrapping(pasted: &str) -> Wrapping {
    let opens_create = |line: &str, mark: char| {
        let inside = line.trim_start().strip_prefix(mark).unwrap_or_default().trim_start();
        inside.get(..7).is_some_and(|word| word.eq_ignore_ascii_case("create "))
    };
    let of_line = |line| match line {
        _ if opens_create(line, '|') => Some(Wrapping::Frame),
        _ if opens_create(line, '\'') => Some(Wrapping::SingleQuotes),
        _ if opens_create(line, '"') || line.starts_with("\"  ") => Some(Wrapping::DoubleQuotes),
        _ => None,
    };
    pasted.lines().find_map(of_line).unwrap_or(Wrapping::Plain)
}

/// Takes the marks off a line of a cell, which may span lines. A line outside any cell gives
/// `outside`.
fn unwrap<'a, const N: usize>(
    line: &'a str,
    openers: [&str; N],
    closer: char,
    inside: &mut bool,
    outside: &'a str,
) -> (&'a str, u8) {
    let opened = openers.iter().find_map(|opener| line.trim_start().strip_prefix(opener));
    let body = match (*inside, opened) {
        (true, _) => line,
        (false, Some(body)) => body,
        (false, None) => return (outside, 0),
    };
    let closed = body.trim_end().strip_suffix(closer);
    *inside = closed.is_none();
    let shift = u8::try_from(line.len() - body.len()).unwrap_or(0);
    (closed.map_or(body, |cell| cell.trim_end_matches(' ')), shift)
}

/// A rule, the heading, a code fence or a line of a shell's log.
fn is_noise(line: &str) -> bool {
    let line = line.trim();
    let after_count = line.trim_start_matches(|digit: char| digit.is_ascii_digit() || digit == ',');
    let starts = ["+--", "```", "Time taken:", "INFO  :", "WARN  :", "SLF4J:", "0: jdbc:hive2:"];
    line == "OK"
        || line.trim_matches([' ', '|', '\'', '"']) == HEADING
        || starts.iter().any(|start| line.starts_with(start))
        || [" rows selected", " row selected"].iter().any(|words| after_count.starts_with(words))
}
