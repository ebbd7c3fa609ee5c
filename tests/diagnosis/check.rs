//! Checking a whole table.

use hive_serde::FaultKind::*;
use hive_serde::table::{CheckReport, Table};
use hive_serde::{ErrorKind, Mode, Policy, ReadOptions, TableDef};

use crate::{COMMAS, folder_of, table};

fn check(
    definition: TableDef,
    files: &[(&str, &[u8])],
    policy: Policy,
    threads: usize,
) -> CheckReport {
    let folder = folder_of(files);
    let table = Table::open(definition, folder.path().to_str().unwrap()).unwrap();
    let options = ReadOptions { policy, ..ReadOptions::default() };
    table.scan().with_options(options).with_threads(threads).check().unwrap()
}

fn orders() -> TableDef {
    table("id INT, note STRING, prices ARRAY<DECIMAL(4,1)>", COMMAS)
}

#[test]
fn faults_are_listed_by_column_and_kind_in_file_order() {
    let files: [(&str, &[u8]); 3] = [
        ("a", b"1,ok,1.0\nx1,bad,2.0\x02oops\n\n2,ok,1.25\n"),
        ("b", b"x2,bad,\n3,short\n"),
        ("c", b"x3,bad,\nx4,bad,\n"),
    ];
    for (mode, threads) in [(Mode::Checked, 1), (Mode::Checked, 3), (Mode::Hive, 1)] {
        let report = check(orders(), &files, mode.into(), threads);
        assert!(!report.is_clean());
        assert_eq!((report.files(), report.rows(), report.rejected_rows()), (3, 2, 5));
        let faults = report.faults().iter().map(|it| (&*it.column, it.kind, it.count, it.is_error));
        let expected = [
            ("", FieldCount, 1, true),
            ("id", Unparsable, 4, true),
            ("prices[]", Unparsable, 1, true),
            ("", EmptyLine, 1, false),
            ("prices[]", Rounded, 1, false),
        ];
        assert_eq!(faults.collect::<Vec<_>>(), expected);
        let examples = report.faults()[1].examples.iter();
        let places: Vec<_> =
            examples.map(|it| (it.error.text().unwrap(), it.error.place().line)).collect();
        assert_eq!(places, [(&b"x1"[..], Some(2)), (b"x2", Some(1)), (b"x3", Some(1))]);
    }
}

#[test]
fn each_place_is_shown_under_its_line() {
    let line = format!("1,{},2.0\x02oops\n", "long ".repeat(100));
    let shown = check(orders(), &[("a", line.as_bytes())], Policy::default(), 1).to_string();
    let lines: Vec<_> = shown.lines().collect();
    assert!(lines[1].contains("line 1, byte 507, column prices[1]"), "{shown}");
    assert!(lines[2].starts_with("    ...") && lines[2].ends_with("2.0\\x02oops"), "{shown}");
    assert_eq!(lines[3].find("^^^^"), lines[2].find("oops"), "{shown}");
    assert!(shown.ends_with("1 row in 1 file: 1 rejected"), "{shown}");
}

#[test]
fn counted_and_allowed_faults_leave_a_table_clean() {
    let report =
        check(orders(), &[("a", b" 1,a,\nx,b,\n")], Policy::default().allow(Unparsable), 1);
    assert!(report.is_clean(), "{report}");
    assert_eq!((report.rows(), report.faults().len()), (2, 2));
}

#[test]
fn a_file_or_folder_that_cannot_be_read_does_not_stop_the_others() {
    let files: [(&str, &[u8]); 4] = [
        ("p=1/a.gz", b"\x1f\x8b\x08"),
        ("p=1/b", b"PAR1\x15"),
        ("p=1/c", b"1\n"),
        ("stray", b"2\n"),
    ];
    let report = check(table("id INT", "PARTITIONED BY (p INT)"), &files, Policy::default(), 2);
    let kinds: Vec<_> = report.failures().iter().map(|error| error.kind()).collect();
    assert_eq!(kinds, [ErrorKind::Data(StrayPath), ErrorKind::Corrupt, ErrorKind::Data(Encoding)]);
    assert_eq!((report.rows(), report.is_clean()), (1, false));
}

#[test]
fn strings_full_of_null_are_pointed_out() {
    let text = "1,NULL,a\n".repeat(150) + "2,b,null\n";
    let definition = table("id INT, often STRING, once STRING", COMMAS);
    let report = check(definition, &[("a", text.as_bytes())], Policy::default(), 1);
    let found: Vec<_> =
        report.null_words().iter().map(|it| (&*it.column, it.word, it.count)).collect();
    assert_eq!(found, [("often", "NULL", 150)]);
    assert!(report.is_clean());
    assert!(report.to_string().contains("'serialization.null.format'='NULL'"));
}

#[test]
fn a_table_of_nothing_but_faults_keeps_three_examples() {
    let text = "x,a,\n".repeat(30_000);
    let report = check(orders(), &[("a", text.as_bytes())], Policy::default(), 1);
    let [fault] = report.faults() else { panic!("{report}") };
    assert_eq!((fault.count, fault.examples.len(), report.rejected_rows()), (30_000, 3, 30_000));
}
