//! A running Hive 4.1.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use hive_serde::TableDef;
use serde_json::{Map, Value, json};

pub struct Oracle {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Oracle {
    pub fn start(command: &str, zone: &str) -> Self {
        let mut process = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/oracle/hive-oracle"))
            .args(["--time-zone", zone, command])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("oracle/hive-oracle starts");
        Self { answers: BufReader::new(process.stdout.take().unwrap()), process }
    }

    pub fn ask(&mut self, case: &Value) -> Value {
        let mut answer = String::new();
        let questions = self.process.stdin.as_mut().unwrap();
        questions.write_all(format!("{case}\n").as_bytes()).expect("the oracle runs");
        self.answers.read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).expect("the oracle answers; it needs JDK 17 and Maven")
    }
}

impl Drop for Oracle {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        self.process.wait().unwrap();
    }
}

/// A case in the form of `testdata/`, with no data yet.
pub fn case(table: &TableDef, zone: &str) -> Value {
    let column = |column: &hive_serde::Column| json!([column.name, column.data_type.to_string()]);
    let mut properties = Map::from_iter([("hive.local.time.zone".into(), json!(zone))]);
    for (key, value) in table.properties() {
        // Hive's reader knows the line end only under this name.
        let key = if key == "line.delim" { "textinputformat.record.delimiter" } else { key };
        properties.insert(key.into(), json!(value));
    }
    json!({"columns": table.columns().iter().map(column).collect::<Value>(), "properties": properties})
}

pub fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}
