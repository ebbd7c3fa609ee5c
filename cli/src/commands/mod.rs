//! One module for each command.

pub mod cat;
pub mod check;
pub mod convert;
pub mod infer;
pub mod write;
