//! The embedded metastore: definitions as text files beside the data.
//!
//! ```text
//! _hive-serde/DATABASE/TABLE.sql    a definition
//! TABLE/                            a managed table of the default database
//! DATABASE.db/TABLE/                one of another database
//! ```

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::name::checked;
use super::{DEFAULT_DATABASE, Metastore};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::TableDef;
use crate::table::storage::local_path;
use crate::table::unique_number;

/// No table or database can have a `-` in its name, so none collides with these.
const DEFINITIONS: &str = "_hive-serde";
const LOCK: &str = "catalog-lock";
const DROPPED: &str = "dropped-tables";
const HEADING: &str = "-- hive-serde catalog format ";
const FORMAT_VERSION: &str = "1";

/// A [`Metastore`] in a local folder, which any number of processes can share.
#[derive(Clone, Debug)]
pub struct Warehouse {
    root: PathBuf,
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::from(error).in_file(path.display().to_string())
}

/// The names in a folder. A missing one has none.
fn names_in(folder: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        other => other.map_err(at(folder))?,
    };
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into());
    entries.map(name).collect::<io::Result<_>>().map_err(at(folder))
}

fn is_name(name: &str) -> bool {
    checked(name).is_ok_and(|lower| lower == name)
}

fn no_such(what: &str, name: &str) -> Error {
    Error::new(ErrorKind::NotFound, format!("there is no {what} {name}"))
}

impl Warehouse {
    /// The warehouse in this folder, which is made when something is first created in it.
    pub fn new(folder: impl AsRef<Path>) -> Result<Self> {
        let text = folder.as_ref().to_str();
        let text = text.ok_or_else(|| Error::invalid("the warehouse's path is not UTF-8"))?;
        let path = local_path(text)?.ok_or_else(|| {
            Error::unsupported("a warehouse must be a local folder")
                .with_fix("keep the definitions locally; external tables may be at any URL")
        })?;
        Ok(Self { root: std::path::absolute(path)? })
    }

    /// Each path is built from names that are checked here, whoever the caller is.
    fn definitions(&self, database: &str) -> Result<PathBuf> {
        Ok(self.root.join(DEFINITIONS).join(checked(database)?))
    }

    fn definition(&self, database: &str, name: &str) -> Result<PathBuf> {
        Ok(self.definitions(database)?.join(checked(name)? + ".sql"))
    }

    fn database_folder(&self, database: &str) -> Result<PathBuf> {
        Ok(match checked(database)? {
            name if name == DEFAULT_DATABASE => self.root.clone(),
            name => self.root.join(name + ".db"),
        })
    }

    fn managed_folder(&self, database: &str, name: &str) -> Result<PathBuf> {
        Ok(self.database_folder(database)?.join(checked(name)?))
    }

    /// Keeps other processes from changing the catalog, until the file is dropped.
    fn lock(&self) -> Result<File> {
        let default = self.definitions(DEFAULT_DATABASE)?;
        fs::create_dir_all(&default).map_err(at(&default))?;
        let path = self.root.join(DEFINITIONS).join(LOCK);
        let file = File::options().create(true).write(true).truncate(false).open(&path);
        file.and_then(|file| file.lock().map(|()| file)).map_err(at(&path))
    }

    fn require_database(&self, database: &str) -> Result<()> {
        if database == DEFAULT_DATABASE || self.definitions(database)?.is_dir() {
            return Ok(());
        }
        Err(no_such("database", database))
    }

    /// A link would let a drop reach outside the warehouse.
    fn refuse_linked_database(&self, database: &str) -> Result<()> {
        let folder = self.database_folder(database)?;
        if folder == self.root || !folder.is_symlink() {
            return Ok(());
        }
        Err(Error::invalid("managed tables cannot be behind a symbolic link")
            .in_file(folder.display().to_string())
            .with_fix("replace the link with a folder, or use external tables"))
    }

    fn create_managed_folder(&self, database: &str, name: &str) -> Result<()> {
        self.refuse_linked_database(database)?;
        let folder = self.managed_folder(database, name)?;
        if folder.is_symlink() || folder.is_file() || !names_in(&folder)?.is_empty() {
            // This is not `Exists`, which IF NOT EXISTS would take for the table.
            return Err(Error::invalid("a managed table's folder must be new or empty")
                .in_file(folder.display().to_string())
                .with_cause("dropping the table would delete what is there now")
                .with_fix("move that away, or give the folder as an external table's location"));
        }
        fs::create_dir_all(&folder).map_err(at(&folder))
    }

    /// Fails if an external table's files are in `folder`.
    fn refuse_shared(&self, folder: &Path) -> Result<()> {
        let Ok(folder) = folder.canonicalize() else { return Ok(()) };
        for database in self.databases()? {
            for name in self.tables(&database)? {
                let other = self.table(&database, &name)?;
                let location = other.location().filter(|_| other.is_external());
                let path = location.and_then(|location| local_path(location).ok()?);
                let real = path.and_then(|path| Path::new(path).canonicalize().ok());
                if real.is_some_and(|real| real.starts_with(&folder)) {
                    let message = format!("the external table {database}.{name} has files here");
                    return Err(Error::invalid(message)
                        .in_file(folder.display().to_string())
                        .with_cause("dropping the managed table would delete them")
                        .with_fix(format!("drop {database}.{name} first")));
                }
            }
        }
        Ok(())
    }

    /// Moves the files aside first. So if this is interrupted, the table is whole or has no files,
    /// and the next drop of a managed table deletes what is left.
    fn drop_managed(&self, database: &str, name: &str) -> Result<()> {
        self.refuse_linked_database(database)?;
        let (folder, path) =
            (self.managed_folder(database, name)?, self.definition(database, name)?);
        let dropped = self.root.join(DEFINITIONS).join(DROPPED);
        let aside = dropped.join(format!("{:016x}", unique_number()));
        if folder.symlink_metadata().is_ok() {
            // Of a link, only the link goes.
            if !folder.is_symlink() {
                self.refuse_shared(&folder)?;
            }
            fs::create_dir_all(&dropped).map_err(at(&dropped))?;
            fs::rename(&folder, &aside).map_err(at(&folder))?;
        }
        if let Err(error) = fs::remove_file(&path) {
            let _ = fs::rename(&aside, &folder);
            return Err(at(&path)(error));
        }
        match fs::remove_dir_all(&dropped) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(at(&dropped)(error)
                .with_cause("the table is dropped, but some of its files could not be deleted")),
            _ => Ok(()),
        }
    }
}

fn parse_definition(text: &str) -> Result<TableDef> {
    match text.lines().next().and_then(|line| line.strip_prefix(HEADING)).map(str::trim) {
        Some(FORMAT_VERSION) => TableDef::parse(text),
        Some(version) => Err(Error::unsupported(format!("this is in catalog format {version}"))
            .with_fix("use the version of hive-serde that wrote it, or a later one")),
        None => Err(Error::corrupt(format!("the first line should be {HEADING}{FORMAT_VERSION}"))),
    }
}

fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    let draft = path.with_extension("draft");
    let mut file = File::create(&draft)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    fs::rename(draft, path)
}

impl Metastore for Warehouse {
    fn databases(&self) -> Result<Vec<String>> {
        let mut names = names_in(&self.root.join(DEFINITIONS))?;
        names.retain(|name| is_name(name) && name != DEFAULT_DATABASE);
        names.push(DEFAULT_DATABASE.into());
        Ok(names)
    }

    fn create_database(&self, database: &str) -> Result<()> {
        let (folder, _lock) = (self.definitions(database)?, self.lock()?);
        if folder.exists() {
            return Err(Error::new(ErrorKind::Exists, format!("the database {database} exists")));
        }
        fs::create_dir(&folder).map_err(at(&folder))
    }

    fn drop_database(&self, database: &str) -> Result<()> {
        self.require_database(database)?;
        let (folder, _lock) = (self.definitions(database)?, self.lock()?);
        if database == DEFAULT_DATABASE {
            return Err(Error::invalid("the default database cannot be dropped"));
        }
        if let Some(table) = self.tables(database)?.iter().min() {
            return Err(Error::invalid(format!(
                "the database {database} has tables, such as {table}"
            ))
            .with_fix("drop them first"));
        }
        for draft in names_in(&folder)?.iter().filter(|name| name.ends_with(".draft")) {
            fs::remove_file(folder.join(draft)).map_err(at(&folder))?;
        }
        fs::remove_dir(&folder).map_err(at(&folder))?;
        // Whatever is still in the data folder is not the catalog's, so it stays.
        let _ = fs::remove_dir(self.database_folder(database)?);
        Ok(())
    }

    fn tables(&self, database: &str) -> Result<Vec<String>> {
        self.require_database(database)?;
        let files = names_in(&self.definitions(database)?)?;
        let names = files.iter().filter_map(|file| file.strip_suffix(".sql"));
        Ok(names.filter(|name| is_name(name)).map(String::from).collect())
    }

    fn table(&self, database: &str, name: &str) -> Result<TableDef> {
        self.require_database(database)?;
        let path = self.definition(database, name)?;
        let text = fs::read_to_string(&path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => no_such("table", &format!("{database}.{name}")),
            _ => at(&path)(error),
        })?;
        let table = parse_definition(&text).map_err(|e| e.in_file(path.display().to_string()))?;
        let table = table.with_database(Some(database.into())).with_name(name);
        // A managed table's folder follows from its name alone, so the warehouse can be moved, and
        // no edit of the text can point a drop elsewhere.
        Ok(match table.location() {
            Some(_) => table.with_external(true),
            None => table.with_location(self.managed_folder(database, name)?.to_string_lossy()),
        })
    }

    fn create_table(&self, database: &str, definition: &TableDef) -> Result<()> {
        let name = definition.name();
        let (path, text) = (
            self.definition(database, name)?,
            format!("{HEADING}{FORMAT_VERSION}\n{definition};\n"),
        );
        // What could not be read back could not be dropped either.
        parse_definition(&text)?;
        let _lock = self.lock()?;
        self.require_database(database)?;
        if path.exists() {
            return Err(Error::new(
                ErrorKind::Exists,
                format!("the table {database}.{name} exists"),
            ));
        }
        if definition.location().is_none() {
            self.create_managed_folder(database, name)?;
        }
        write_atomically(&path, &text).map_err(at(&path))
    }

    fn drop_table(&self, database: &str, name: &str) -> Result<()> {
        // Looking first keeps a mistyped warehouse from being created by the lock.
        self.table(database, name)?;
        let _lock = self.lock()?;
        if !self.table(database, name)?.is_external() {
            return self.drop_managed(database, name);
        }
        let path = self.definition(database, name)?;
        fs::remove_file(&path).map_err(at(&path))
    }
}
