//! Creating, finding and dropping tables by name.

use std::path::Path;
use std::sync::Arc;

use super::name::{checked, parts};
use super::{DEFAULT_DATABASE, Metastore, Warehouse};
use crate::error::{Error, ErrorKind, Result};
use crate::infer::{absolute, infer_columns, partitions_at};
use crate::registry::Registry;
use crate::schema::{Column, NameIndex, TableDef};
use crate::table::storage::open_location;
use crate::table::{Table, refuse_foreign};

/// What Spark, Databricks and Trino call their catalogs of Hive tables.
const USUAL_NAMES: [&str; 3] = ["spark_catalog", "hive_metastore", "hive"];

/// The arguments of Spark's `catalog.createTable`, each of which may be left out.
#[derive(Clone, Debug, Default)]
pub struct NewTable {
    /// The path or URL of an external table. Without one, the table is managed.
    pub path: Option<String>,
    /// `parquet`, `orc`, `avro`, `csv`, `json`, `text` or `hive`; by default, the catalog's.
    pub source: Option<String>,
    /// The columns. Without them, they are taken from the files.
    pub schema: Option<Vec<Column>>,
    /// The table's comment.
    pub description: Option<String>,
    /// The source's options: see [`TableDef::with_source`].
    pub options: Vec<(String, String)>,
}

/// Tables by name: `table`, `database.table` or `catalog.database.table`, in any letter case.
#[derive(Clone)]
pub struct Catalog {
    metastore: Arc<dyn Metastore>,
    registry: Registry,
    default_source: String,
    names: Vec<String>,
}

impl Catalog {
    /// The catalog that is kept in a local [`Warehouse`] folder.
    pub fn open(warehouse: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::new(Arc::new(Warehouse::new(warehouse)?)))
    }

    /// The catalog of any metastore.
    pub fn new(metastore: Arc<dyn Metastore>) -> Self {
        let names = USUAL_NAMES.map(String::from).into();
        Self { metastore, registry: Registry::default(), default_source: "parquet".into(), names }
    }

    /// Sets the source of tables that name neither a source nor a format: `parquet` at first.
    pub fn with_default_source(self, source: impl Into<String>) -> Self {
        Self { default_source: source.into(), ..self }
    }

    /// Sets the SerDes, formats and codecs that tables may use.
    pub fn with_registry(self, registry: Registry) -> Self {
        Self { registry, ..self }
    }

    /// Sets the first part of three-part names. At first, that may be `spark_catalog`,
    /// `hive_metastore` or `hive`.
    pub fn with_name(self, name: &str) -> Self {
        Self { names: vec![name.to_lowercase()], ..self }
    }

    /// Creates a table as Spark's `catalog.createTable` does. The `key=value` folders at its path
    /// become its partition columns, with or without a schema.
    pub fn create_table(&self, name: &str, table: NewTable) -> Result<Table> {
        let NewTable { path, source, schema, description, options } = table;
        let (database, name) = self.resolve(&parts(name))?;
        let mut definition =
            TableDef::new(name, schema.unwrap_or_default()).with_database(Some(database));
        if let Some(path) = path {
            definition = definition.with_location(path);
        }
        if let Some(description) = description {
            definition = definition.with_comment(description);
        }
        let source = source.as_deref().unwrap_or(&self.default_source);
        self.create(with_found_partitions(definition.with_source(source, options)?)?)
    }

    /// Runs one CREATE TABLE statement.
    pub fn create_from_ddl(&self, ddl: &str) -> Result<Table> {
        self.create(TableDef::parse(ddl)?)
    }

    /// Creates the table that `definition` declares: an external one if it has a location, and
    /// otherwise a managed one. Under `IF NOT EXISTS`, an existing table is returned as it is.
    pub fn create(&self, definition: TableDef) -> Result<Table> {
        let qualified = [definition.catalog(), definition.database(), Some(definition.name())];
        let (database, name) = self.resolve(&Vec::from_iter(qualified.into_iter().flatten()))?;
        let may_exist = definition.if_not_exists();
        let created = if self.metastore.tables(&database)?.contains(&name) {
            Err(Error::new(ErrorKind::Exists, format!("the table {database}.{name} exists")))
        } else {
            let named = definition.with_catalog(None).with_database(Some(database.clone()));
            let complete = self.complete(named.with_name(&name).with_if_not_exists(false))?;
            self.metastore.create_table(&database, &complete)
        };
        match created {
            Err(error) if !may_exist || error.kind() != ErrorKind::Exists => Err(error),
            _ => self.open_table(&database, &name),
        }
    }

    /// Fills in the format, the columns and the full location, and checks that they can be used.
    fn complete(&self, mut table: TableDef) -> Result<TableDef> {
        refuse_unstorable(&table)?;
        if !table.declares_format() {
            table = table.with_source(&self.default_source, [("", ""); 0])?;
        }
        #[cfg(feature = "avro")]
        if let Some(location) = table.location().map(str::to_owned) {
            table = crate::table::schema_url::with_stored_schema(table, &location)?;
        }
        let seen = self.registry.file_format(&table)?.effective_table(&table)?;
        let has_columns = !seen.as_ref().unwrap_or(&table).columns().is_empty();
        let Some(location) = table.location().map(absolute).transpose()? else {
            if !has_columns {
                return Err(Error::invalid("a managed table needs a schema")
                    .with_fix("give its columns, or the path of files to take them from"));
            }
            return table.check_names().map(|()| table);
        };
        if !has_columns {
            table = infer_columns(table, &location, &self.registry)?;
        }
        table.check_names()?;
        let storage = open_location(&location)?;
        if storage.inspect("")?.is_none() {
            storage.create_folder("")?;
        }
        Ok(table.with_external(true).with_location(location))
    }

    /// The table, ready to be scanned or written.
    pub fn table(&self, name: &str) -> Result<Table> {
        let (database, name) = self.resolve(&parts(name))?;
        self.open_table(&database, &name)
    }

    fn open_table(&self, database: &str, name: &str) -> Result<Table> {
        let definition = self.metastore.table(database, name)?;
        let location = definition.location().unwrap_or_default().to_string();
        Table::open_with(definition, &location, &self.registry)
    }

    /// The table's definition with its location. It prints as a CREATE TABLE statement.
    pub fn describe(&self, name: &str) -> Result<TableDef> {
        let (database, name) = self.resolve(&parts(name))?;
        self.metastore.table(&database, &name)
    }

    /// Whether there is such a table.
    pub fn has_table(&self, name: &str) -> Result<bool> {
        match self.describe(name) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            other => other.map(|_| true),
        }
    }

    /// Drops a table. A managed table's files are deleted, and an external table's never are.
    pub fn drop_table(&self, name: &str) -> Result<()> {
        let (database, name) = self.resolve(&parts(name))?;
        self.metastore.drop_table(&database, &name)
    }

    /// The names of a database's tables, in order.
    pub fn tables(&self, database: &str) -> Result<Vec<String>> {
        self.metastore.tables(&self.resolve_database(&parts(database))?).map(sorted)
    }

    /// The names of the databases, in order.
    pub fn databases(&self) -> Result<Vec<String>> {
        self.metastore.databases().map(sorted)
    }

    /// Creates a database. If it exists, the error's kind is [`ErrorKind::Exists`].
    pub fn create_database(&self, name: &str) -> Result<()> {
        self.metastore.create_database(&self.resolve_database(&parts(name))?)
    }

    /// Drops a database that has no tables.
    pub fn drop_database(&self, name: &str) -> Result<()> {
        self.metastore.drop_database(&self.resolve_database(&parts(name))?)
    }

    /// A table's database and its own name.
    fn resolve(&self, parts: &[&str]) -> Result<(String, String)> {
        let (name, qualifiers) = parts.split_last().unwrap_or((&"", &[]));
        let name = checked(name)?;
        Ok((self.resolve_database(qualifiers)?, name))
    }

    fn resolve_database(&self, parts: &[&str]) -> Result<String> {
        let parts = parts.iter().map(|part| checked(part)).collect::<Result<Vec<_>>>()?;
        match &parts[..] {
            [] => Ok(DEFAULT_DATABASE.into()),
            [database] => Ok(database.clone()),
            [catalog, database] if self.names.contains(catalog) => Ok(database.clone()),
            [catalog, _] => {
                Err(Error::new(ErrorKind::NotFound, format!("there is no catalog {catalog}"))
                    .with_fix(format!("leave it out, or write {}", self.names[0])))
            }
            _ => Err(Error::invalid("a name is at most catalog.database.table")),
        }
    }
}

impl std::fmt::Debug for Catalog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut catalog = f.debug_struct("Catalog");
        catalog.field("default_source", &self.default_source).finish_non_exhaustive()
    }
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort_unstable();
    names
}

fn refuse_unstorable(table: &TableDef) -> Result<()> {
    refuse_foreign(table)?;
    if table.is_temporary() {
        return Err(Error::unsupported("a catalog keeps no TEMPORARY tables"));
    }
    if table.query().is_some() {
        return Err(Error::unsupported("CREATE TABLE AS SELECT needs a query engine")
            .with_fix("create the table with the query's columns, then write its rows"));
    }
    if table.is_external() && table.location().is_none() {
        return Err(Error::invalid("an EXTERNAL table needs a LOCATION"));
    }
    Ok(())
}

/// Makes partition columns of the folders at the table's location, typed by the schema where that
/// names them.
fn with_found_partitions(table: TableDef) -> Result<TableDef> {
    let Some(location) = table.location().filter(|_| !table.columns().is_empty()) else {
        return Ok(table);
    };
    let found = partitions_at(location)?;
    let declared = NameIndex::new(table.columns());
    let added = found.iter().filter(|key| declared.find(&key.name).is_none());
    let columns = table.columns().iter().chain(added).cloned().collect();
    let names: Vec<&str> = found.iter().map(|key| key.name.as_str()).collect();
    table.with_columns(columns).partitioned_by(&names)
}
