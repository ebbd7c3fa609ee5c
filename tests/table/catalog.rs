//! Creating, finding and dropping named tables.

use std::{fs, thread};

use hive_serde::catalog::{Catalog, Metastore, NewTable, Warehouse};
use hive_serde::schema::StoredAs;
use hive_serde::table::WriteMode::Append;
use hive_serde::{Column, ErrorKind, HiveType};
use serde_json::json;

use crate::fixture::*;

fn catalog(folder: &Folder) -> Catalog {
    Catalog::open(folder.path("warehouse")).unwrap().with_default_source("hive")
}

fn with_schema() -> NewTable {
    let schema = vec![Column::new("id", HiveType::Int), Column::new("name", HiveType::String)];
    NewTable { schema: Some(schema), ..NewTable::default() }
}

fn at(folder: &Folder, path: &str) -> NewTable {
    let options = vec![("fieldDelim".into(), ",".into())];
    NewTable { path: Some(folder.location(path)), options, ..with_schema() }
}

fn data_files(folder: &Folder) -> Vec<String> {
    folder.tree().into_iter().filter(|path| !path.contains("/_hive-serde/")).collect()
}

#[test]
fn a_managed_table_lives_in_the_warehouse_and_goes_with_its_data() {
    let folder = Folder::with(&[("warehouse/people2/keep", "x")]);
    let table = catalog(&folder).create_table("People", with_schema()).unwrap();
    assert_eq!((table.location(), read(&table)), (folder.location("warehouse/people"), json!([])));
    write(&table, Append, json!([[1, "a"]]));
    assert_eq!(
        read(&catalog(&folder).table("spark_catalog.default.`PEOPLE`").unwrap()),
        json!([[1, "a"]])
    );
    refused(
        catalog(&folder).create_table("people", with_schema()),
        ErrorKind::Exists,
        &["default.people"],
    );

    catalog(&folder).drop_table("people").unwrap();
    assert_eq!(data_files(&folder), ["warehouse/people2/keep"]);
    assert!(!folder.tree().concat().contains("part-"));
    refused(catalog(&folder).drop_table("people"), ErrorKind::NotFound, &["default.people"]);
}

#[test]
fn an_external_table_never_loses_its_data() {
    let folder = Folder::with(&[("warehouse/t/f", "1,a\n")]);
    let catalog = catalog(&folder);
    assert_eq!(
        read(&catalog.create_table("t", at(&folder, "warehouse/t")).unwrap()),
        json!([[1, "a"]])
    );
    catalog.drop_table("t").unwrap();
    let location = folder.location("warehouse/t");
    catalog
        .create_from_ddl(&format!(
            "{PLAIN} LOCATION '{location}' TBLPROPERTIES ('external.table.purge'='true')"
        ))
        .unwrap();
    assert!(catalog.describe("t").unwrap().is_external());
    catalog.drop_table("t").unwrap();
    assert_eq!(data_files(&folder), ["warehouse/t/f"]);

    assert_eq!(read(&catalog.create_table("u", at(&folder, "new")).unwrap()), json!([]));
    fs::remove_dir(folder.path("new")).unwrap();
    catalog.drop_table("u").unwrap();
}

#[test]
fn a_managed_table_neither_adopts_nor_deletes_the_files_of_others() {
    let folder = Folder::with(&[("warehouse/t/f", "1,a\n")]);
    let catalog = catalog(&folder);
    let ddl = "CREATE TABLE IF NOT EXISTS t (id INT)";
    refused(catalog.create_from_ddl(ddl), ErrorKind::Invalid, &["new or empty"]);

    catalog.create_table("m", with_schema()).unwrap();
    folder.put("warehouse/m/sub/f", "2,b\n");
    catalog.create_table("e", at(&folder, "warehouse/m/sub")).unwrap();
    refused(catalog.drop_table("m"), ErrorKind::Invalid, &["default.e"]);
    assert_eq!(read(&catalog.table("e").unwrap()), json!([[2, "b"]]));
    catalog.drop_table("e").unwrap();
    catalog.drop_table("m").unwrap();
    assert_eq!(data_files(&folder), ["warehouse/t/f"]);
}

#[test]
fn no_name_points_outside_the_warehouse() {
    let folder = Folder::with(&[("precious/f", "x")]);
    let (catalog, warehouse) =
        (catalog(&folder), Warehouse::new(folder.path("warehouse")).unwrap());
    let absolute = folder.location("precious");
    for name in [
        "",
        ".",
        "..",
        "../precious",
        "`../precious`",
        &absolute,
        "a/b",
        "a\\b",
        "a\0",
        "_hive-serde",
        "a.b.c.d",
    ] {
        refused(catalog.create_table(name, with_schema()), ErrorKind::Invalid, &[]);
        refused(catalog.drop_table(name), ErrorKind::Invalid, &[]);
        refused(catalog.create_database(name), ErrorKind::Invalid, &[]);
        refused(warehouse.drop_table("default", name), ErrorKind::Invalid, &[]);
        refused(warehouse.drop_database(name), ErrorKind::Invalid, &[]);
    }
    refused(catalog.create_from_ddl("CREATE TABLE `/tmp` (id INT)"), ErrorKind::Invalid, &["/tmp"]);
    assert_eq!(data_files(&folder), ["precious/f"]);
}

#[cfg(unix)]
#[test]
fn neither_a_link_nor_an_edit_points_a_drop_outside_the_warehouse() {
    use std::os::unix::fs::symlink;
    let folder = Folder::with(&[("precious/t/f", "x")]);
    let catalog = catalog(&folder);
    catalog.create_database("db").unwrap();
    for name in ["linked", "holder", "edited", "db.t"] {
        catalog.create_table(name, with_schema()).unwrap();
    }
    for path in ["warehouse/linked", "warehouse/db.db"] {
        fs::remove_dir_all(folder.path(path)).unwrap();
        symlink(folder.path("precious"), folder.path(path)).unwrap();
    }
    symlink(folder.path("precious"), folder.path("warehouse/holder/inside")).unwrap();
    let edited = format!(
        "-- hive-serde catalog format 1\nCREATE TABLE `..` (id INT) LOCATION '{}'",
        folder.location("precious")
    );
    folder.put("warehouse/_hive-serde/default/edited.sql", &edited);
    for name in ["linked", "holder", "edited"] {
        catalog.drop_table(name).unwrap();
    }
    refused(catalog.drop_table("db.t"), ErrorKind::Invalid, &["symbolic link"]);
    assert!(folder.path("precious/t/f").exists());
}

#[test]
fn stores_readable_ddl_with_a_version_and_survives_a_move() {
    let folder = Folder::new();
    let options = vec![("fieldDelim".into(), "|".into()), ("owner".into(), "o'; DROP".into())];
    let new = NewTable { description: Some("it's\n-- mine".into()), options, ..with_schema() };
    write(&catalog(&folder).create_table("t", new).unwrap(), Append, json!([[1, "a"]]));
    fs::rename(folder.path("warehouse"), folder.path("moved")).unwrap();

    let moved = Catalog::open(folder.path("moved")).unwrap();
    let described = moved.describe("t").unwrap();
    assert_eq!(described.comment(), Some("it's\n-- mine"));
    assert_eq!(
        [described.property("field.delim"), described.property("owner")],
        [Some("|"), Some("o'; DROP")]
    );
    assert_eq!(read(&moved.table("t").unwrap()), json!([[1, "a"]]));

    let path = "moved/_hive-serde/default/t.sql";
    let text = fs::read_to_string(folder.path(path)).unwrap();
    assert!(text.starts_with("-- hive-serde catalog format 1\nCREATE TABLE "), "{text}");
    folder.put(path, &text.replace("format 1", "format 2"));
    refused(moved.drop_table("t"), ErrorKind::Unsupported, &["t.sql", "format 2"]);
}

#[test]
fn databases_hold_tables() {
    let folder = Folder::new();
    let catalog = catalog(&folder).with_name("Lake");
    assert_eq!(
        (catalog.databases().unwrap(), catalog.tables("default").unwrap()),
        (vec!["default".into()], vec![])
    );
    refused(
        catalog.create_table("sales.t", with_schema()),
        ErrorKind::NotFound,
        &["database sales"],
    );
    assert!(folder.tree().is_empty());

    catalog.create_database("Sales").unwrap();
    refused(catalog.create_database("sales"), ErrorKind::Exists, &["sales"]);
    let table = catalog.create_from_ddl("CREATE TABLE lake.sales.b (id INT)").unwrap();
    assert_eq!(table.location(), folder.location("warehouse/sales.db/b"));
    catalog.create_table("sales.a", with_schema()).unwrap();
    assert_eq!(catalog.databases().unwrap(), ["default", "sales"]);
    assert_eq!(catalog.tables("sales").unwrap(), ["a", "b"]);
    assert!(catalog.has_table("sales.a").unwrap() && !catalog.has_table("a").unwrap());
    refused(catalog.drop_table("other.sales.a"), ErrorKind::NotFound, &["catalog other"]);
    refused(catalog.drop_database("sales"), ErrorKind::Invalid, &["has tables"]);
    refused(catalog.drop_database("default"), ErrorKind::Invalid, &["default"]);

    ["sales.a", "sales.b"].iter().for_each(|name| catalog.drop_table(name).unwrap());
    catalog.drop_database("sales").unwrap();
    assert_eq!((catalog.databases().unwrap().len(), data_files(&folder).len()), (1, 0));
}

#[test]
fn if_not_exists_keeps_the_first_definition() {
    let folder = Folder::new();
    let create = |ddl| catalog(&folder).create_from_ddl(ddl).unwrap().definition().clone();
    let first = create("CREATE TABLE IF NOT EXISTS t (id INT) STORED AS SEQUENCEFILE");
    assert_eq!(first.stored_as(), Some(StoredAs::SequenceFile));
    assert_eq!(create("CREATE TABLE IF NOT EXISTS T (other STRING)"), first);
}

#[test]
fn refuses_what_it_could_not_open() {
    let folder = Folder::new();
    let catalog = catalog(&folder);
    for (ddl, kind, word) in [
        ("CREATE EXTERNAL TABLE t (id INT)", ErrorKind::Invalid, "LOCATION"),
        ("CREATE TEMPORARY TABLE t (id INT)", ErrorKind::Unsupported, "TEMPORARY"),
        ("CREATE TABLE t AS SELECT 1", ErrorKind::Unsupported, "query engine"),
        ("CREATE TABLE t (id INT) ROW FORMAT SERDE 'my.SerDe'", ErrorKind::Unsupported, "my.SerDe"),
        (
            "CREATE TABLE t (id INT) TBLPROPERTIES ('transactional'='true')",
            ErrorKind::Unsupported,
            "ACID",
        ),
    ] {
        refused(catalog.create_from_ddl(ddl), kind, &[word]);
    }
    refused(catalog.create_table("t", NewTable::default()), ErrorKind::Invalid, &["schema"]);
    let unknown = NewTable { source: Some("jdbc".into()), ..with_schema() };
    refused(catalog.create_table("t", unknown), ErrorKind::Unsupported, &["jdbc"]);
    let no_files = NewTable { schema: None, ..at(&folder, "nothing") };
    refused(catalog.create_table("t", no_files), ErrorKind::NotFound, &["nothing"]);
    assert!(folder.tree().is_empty());
}

#[test]
fn of_racing_creators_exactly_one_wins() {
    let folder = Folder::new();
    let create_all = || {
        let create =
            |at: &usize| match catalog(&folder).create_table(&format!("t{at}"), with_schema()) {
                Err(error) if error.kind() == ErrorKind::Exists => false,
                other => other.map(|_| true).unwrap(),
            };
        (0..20).filter(create).count()
    };
    let won = thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(create_all)).map(|racer| racer.join().unwrap())
    });
    assert_eq!(won.iter().sum::<usize>(), 20);
    assert_eq!(catalog(&folder).tables("default").unwrap().len(), 20);
}

#[test]
fn partition_folders_become_columns_with_or_without_a_schema() {
    let folder = Folder::with(&[("t/p=7/d=2020-01-01/f.csv", "id,name\n1,\"a,b\"\n")]);
    let options = vec![("header".into(), "true".into())];
    let csv = NewTable { source: Some("csv".into()), options, ..at(&folder, "t") };
    let create = |name, schema| {
        catalog(&folder).create_table(name, NewTable { schema, ..csv.clone() }).unwrap()
    };

    let inferred = create("inferred", None);
    let keys = [Column::new("p", HiveType::Int), Column::new("d", HiveType::Date)];
    assert_eq!(inferred.definition().partition_columns(), keys);
    assert_eq!(read(&inferred), json!([[1, "a,b", 7, "2020-01-01"]]));
    let schema = [vec![Column::new("P", HiveType::String)], with_schema().schema.unwrap()].concat();
    assert_eq!(read(&create("declared", Some(schema))), json!([[1, "a,b", "7", "2020-01-01"]]));
}

#[cfg(all(feature = "parquet", feature = "orc", feature = "avro"))]
#[test]
fn each_source_is_written_and_then_found_without_a_schema() {
    let folder = Folder::new();
    let catalog = Catalog::open(folder.path("warehouse")).unwrap();
    let rows = json!([[1, "a"], [2, null]]);
    for source in [None, Some("parquet"), Some("orc"), Some("avro"), Some("csv"), Some("json")] {
        let (name, source) = (source.unwrap_or("unnamed"), source.map(String::from));
        let managed = catalog
            .create_table(name, NewTable { source: source.clone(), ..with_schema() })
            .unwrap();
        write(&managed, Append, rows.clone());
        let external = NewTable { path: Some(managed.location()), source, ..NewTable::default() };
        assert_eq!(
            read(&catalog.create_table(&format!("{name}_again"), external).unwrap()),
            rows,
            "{name}"
        );
    }
    assert_eq!(catalog.describe("unnamed").unwrap().stored_as(), Some(StoredAs::Parquet));
}
