//! The trait of whatever keeps table definitions.

use crate::error::Result;
use crate::schema::TableDef;

/// Keeps definitions, and owns the folders of managed tables, as the Hive Metastore does.
///
/// A [`Catalog`](super::Catalog) passes only names that it has checked and put in lower case.
/// Something missing is an error of kind [`NotFound`](crate::ErrorKind::NotFound). Creating what
/// exists is one of kind [`Exists`](crate::ErrorKind::Exists), and of two callers that race to
/// create one name, exactly one succeeds.
pub trait Metastore: Send + Sync {
    /// The names of all databases, `default` among them.
    fn databases(&self) -> Result<Vec<String>>;

    /// Adds a database.
    fn create_database(&self, database: &str) -> Result<()>;

    /// Removes a database, unless it has tables.
    fn drop_database(&self, database: &str) -> Result<()>;

    /// The names of a database's tables.
    fn tables(&self, database: &str) -> Result<Vec<String>>;

    /// A table's definition, with its location whether it is managed or external.
    fn table(&self, database: &str, name: &str) -> Result<TableDef>;

    /// Adds a table. An external one has a location. A managed one has none, and gets a new folder.
    fn create_table(&self, database: &str, definition: &TableDef) -> Result<()>;

    /// Removes a table, and the files of a managed one.
    fn drop_table(&self, database: &str, name: &str) -> Result<()>;
}
