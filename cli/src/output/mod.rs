//! Where rows go: a terminal, a file or a table.

mod destination;
mod encoder;
mod file;
mod grid;
mod shown;
mod summary;
mod terminal;

pub use destination::Destination;
pub use encoder::{Encoder, Encoding};
pub use file::PendingFile;
pub use shown::Shown;
pub use summary::Summary;
pub use terminal::{print, standard_output};

/// Where an encoder writes.
pub type Sink = Box<dyn std::io::Write + Send>;
