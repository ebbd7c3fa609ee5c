//! The recorded cases under `testdata/`.

use std::fs;
use std::path::{Path, PathBuf};

use hive_serde::{Column, TableDef};
use serde_json::Value;

/// A path under `testdata/`, from any package of the workspace.
pub fn testdata(relative: &str) -> PathBuf {
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let root = folders.map(|folder| folder.join("testdata")).find(|folder| folder.is_dir());
    root.expect("a testdata folder").join(relative)
}

fn json_lines(path: &Path) -> Vec<Value> {
    let text = fs::read_to_string(path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    let parse = |line| {
        let mut parser = serde_json::Deserializer::from_str(line);
        // Hive allows 153 nested arrays.
        parser.disable_recursion_limit();
        parser.into_iter().next().unwrap().unwrap()
    };
    text.lines().map(parse).collect()
}

/// The bytes of a string that holds one code point for each byte.
pub fn latin1_bytes(text: &str) -> Vec<u8> {
    text.chars().map(|character| u8::try_from(character).unwrap()).collect()
}

/// One line of a `*-read.jsonl` or `*-write.jsonl` file.
pub struct Case {
    pub name: String,
    /// The whole line.
    pub json: Value,
}

/// Every case of a file such as `text-read.jsonl`.
pub fn cases(file: &str) -> Vec<Case> {
    let case = |json: Value| Case { name: json["name"].as_str().unwrap().into(), json };
    json_lines(&testdata(file)).into_iter().map(case).collect()
}

impl Case {
    /// A text table with the case's columns and properties. Some cases have a type that Hive
    /// refuses.
    pub fn table(&self) -> hive_serde::Result<TableDef> {
        let column = |pair: &Value| {
            Ok(Column::new(pair[0].as_str().unwrap(), pair[1].as_str().unwrap().parse()?))
        };
        let columns = self.json["columns"].as_array().unwrap().iter().map(column);
        let mut table = TableDef::new("t", columns.collect::<hive_serde::Result<Vec<_>>>()?);
        for (key, value) in self.json["properties"].as_object().into_iter().flatten() {
            table = table.with_property(key, value.as_str().unwrap());
        }
        Ok(table)
    }

    pub fn property(&self, key: &str) -> Option<&str> {
        self.json["properties"][key].as_str()
    }

    /// The file that a read case reads.
    pub fn input(&self) -> Vec<u8> {
        latin1_bytes(self.json["input"].as_str().unwrap())
    }

    /// The file that Hive wrote, or `None` if it failed.
    pub fn output(&self) -> Option<Vec<u8>> {
        self.json["output"].as_str().map(latin1_bytes)
    }

    /// The rows that Hive read or was given, or `None` if it failed to read.
    pub fn rows(&self) -> Option<&[Value]> {
        self.json["rows"].as_array().map(Vec::as_slice)
    }

    /// Whether Hive failed.
    pub fn is_error(&self) -> bool {
        self.json.get("error").is_some()
    }
}

/// One folder of `testdata/tables/`.
pub struct TableCase {
    pub name: String,
    pub ddl: String,
    /// The table's folder.
    pub data: PathBuf,
    /// What Hive reads, partition columns last.
    pub rows: Vec<Value>,
}

pub fn table_case(name: &str) -> TableCase {
    let folder = testdata("tables").join(name);
    TableCase {
        name: name.into(),
        ddl: fs::read_to_string(folder.join("table.sql")).unwrap(),
        data: folder.join("data"),
        rows: json_lines(&folder.join("expected.jsonl")),
    }
}

/// Every table case whose name starts with `prefix`, by name.
pub fn table_cases(prefix: &str) -> Vec<TableCase> {
    let entries = fs::read_dir(testdata("tables")).unwrap().map(Result::unwrap);
    let folders = entries.filter(|entry| entry.path().is_dir());
    let mut names: Vec<_> = folders.map(|entry| entry.file_name().into_string().unwrap()).collect();
    names.retain(|name| name.starts_with(prefix));
    names.sort();
    assert!(!names.is_empty(), "no table case starts with {prefix:?}");
    names.iter().map(|name| table_case(name)).collect()
}

impl TableCase {
    pub fn table(&self) -> TableDef {
        self.ddl.parse().unwrap()
    }

    /// The files directly in the table's folder, by name.
    pub fn files(&self) -> Vec<PathBuf> {
        let paths = fs::read_dir(&self.data).unwrap().map(|entry| entry.unwrap().path());
        let mut files: Vec<_> = paths.filter(|path| path.is_file()).collect();
        files.sort();
        files
    }
}
