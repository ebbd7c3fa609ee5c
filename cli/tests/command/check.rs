//! `check`.

use serde_json::{Value, json};

use crate::{FAMILY_SQL, FAMILY_TXT, Folder, PEOPLE};

#[test]
fn a_clean_table_passes() {
    let printed = Folder::with(&[]).run(&["check", FAMILY_SQL, FAMILY_TXT]).clean();
    assert!(printed.contains("3 rows"), "{printed}");
}

#[test]
fn every_fault_is_listed_and_the_status_is_1() {
    let folder = Folder::with(&[("t", "1,a\nx,b\n3,c\ny\x1b,d\n")]);
    let text = folder.run(&["check", PEOPLE, "t"]).fails(1, "");
    assert!(text.text().contains("x,b") && text.text().contains(r"y\x1b,d"), "{}", text.text());

    let printed = folder.run(&["check", PEOPLE, "t", "--format=json"]).fails(1, "");
    let report: Value = serde_json::from_slice(&printed.stdout).unwrap();
    let at = |pointer| report.pointer(pointer).unwrap().clone();
    let found =
        ["/clean", "/rejected_rows", "/faults/0/column", "/faults/0/kind", "/faults/0/count"];
    assert_eq!(Value::from_iter(found.map(at)), json!([false, 2, "id", "unparsable", 2]));
    assert_eq!(at("/faults/0/examples/1/line"), 4);

    folder.run(&["check", PEOPLE, "t", "--allow=unparsable"]).fails(0, "");
}
