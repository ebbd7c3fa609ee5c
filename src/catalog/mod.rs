//! Named tables, managed and external.

mod metastore;
mod name;
mod session;
mod warehouse;

pub use metastore::Metastore;
pub use name::DEFAULT_DATABASE;
pub use session::{Catalog, NewTable};
pub use warehouse::Warehouse;
