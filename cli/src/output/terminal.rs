//! Standard output, which data must not be able to drive when it is a terminal.

use std::io::{self, IsTerminal as _, Write};

use hive_serde::{Printable, Result};

use super::Sink;
use crate::failure::unless_pipe_closed;

/// Exact bytes for a pipe or a file. On a terminal, control characters are escaped.
pub fn standard_output() -> Sink {
    match io::stdout().is_terminal() {
        true => Box::new(Escaping { sink: io::stdout(), line: Vec::new() }),
        false => Box::new(io::stdout()),
    }
}

/// Prints text and a line end.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    let (mut sink, text) = (standard_output(), format!("{}\n", text.to_string().trim_end()));
    let written = sink.write_all(text.as_bytes()).and_then(|()| sink.flush());
    unless_pipe_closed(written.map_err(Into::into))
}

struct Escaping<W> {
    sink: W,
    /// Held until its end, since a write may stop inside a character.
    line: Vec<u8>,
}

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if let Some(line) = self.line.strip_suffix(b"\n") {
                writeln!(self.sink, "{}", Printable(line))?;
                self.line.clear();
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        write!(self.sink, "{}", Printable(&std::mem::take(&mut self.line)))?;
        self.sink.flush()
    }
}

#[test]
fn only_line_ends_reach_a_terminal_unescaped() {
    let mut terminal = Escaping { sink: Vec::new(), line: Vec::new() };
    for byte in "é\x1b[2J\r\n\u{9b}".bytes() {
        terminal.write_all(&[byte]).unwrap();
    }
    terminal.flush().unwrap();
    assert_eq!(terminal.sink, "é\\x1b[2J\\r\n\\u{9b}".as_bytes());
}
