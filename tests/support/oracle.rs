//! Asks real Hive, for the tests that are ignored by default.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

/// Each case with Hive's answer added.
pub fn ask(version: &str, command: &str, cases: &[Value]) -> Vec<Value> {
    let mut questions = tempfile::NamedTempFile::new().unwrap();
    cases.iter().for_each(|case| writeln!(questions, "{case}").unwrap());
    let output = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/oracle/hive-oracle"))
        .args(["--hive", version, command])
        .stdin(questions.reopen().unwrap())
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    let answers = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let answers: Vec<Value> = answers.map(Result::unwrap).collect();
    assert_eq!(answers.len(), cases.len());
    answers
}
