//! DDL as people paste it, and scripts.

use hive_serde::ddl::statements;

use crate::{parse, refusal};

const CLEAN: &str = "CREATE TABLE `t`(\n  `a` int, \n  `b` string COMMENT 'say \"hi\"')\n\
    ROW FORMAT SERDE \n  'x.Y' \nWITH SERDEPROPERTIES ( \n  'field.delim'='|', \n  'line.delim'='\n')";
const RULE: &str = "+-------------------------+";

fn each_line(text: &str, wrap: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| wrap(line) + "\n").collect()
}

fn framed(ddl: &str) -> String {
    let rows = each_line(ddl, |line| format!("| {line:<40} |"));
    format!(
        "0: jdbc:hive2://localhost:10000> show create table t;\nINFO  : it's compiled\n\
         {RULE}\n|  createtab_stmt  |\n{RULE}\n{rows}{RULE}\n9 rows selected (0.1 seconds)\n"
    )
}

#[test]
fn every_wrapping_gives_the_clean_table() {
    let csv = |line: &str| format!("\"{}\"", line.replace('"', "\"\""));
    let csv_if_needed =
        |line: &str| if line.contains([',', '"']) { csv(line) } else { line.into() };
    let forms = [
        format!("\u{feff}{CLEAN};\n"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace("  ", "\u{a0}\u{a0}").replace("CREATE TABLE", "cReAtE table"),
        framed(CLEAN),
        framed(CLEAN).replace('\n', "\r\n"),
        each_line(CLEAN, |line| format!("| {line} |")),
        format!("{RULE}\n| createtab_stmt |\n{RULE}\n| {CLEAN}\n |\n{RULE}\n1 row selected\n"),
        format!("'createtab_stmt'\n{}", each_line(CLEAN, |line| format!("'{line}'"))),
        format!("\"createtab_stmt\"\n{}", each_line(CLEAN, csv)),
        format!("createtab_stmt\n{}", each_line(CLEAN, csv_if_needed)),
        format!("createtab_stmt\n{}\n", csv(CLEAN)),
        format!(
            "hive> show create table t;\nOK\n{CLEAN}\nTime taken: 0.05 seconds, Fetched: 9 row(s)"
        ),
        format!("```sql\n{CLEAN}\n```\n"),
        format!(
            "!echo it's\nADD JAR lib/*.jar;\nSET x=';';\nUSE db;\nDROP TABLE IF EXISTS t;\n{CLEAN};\n\
             LOAD DATA INPATH '/x' INTO TABLE t;\nCREATE VIEW v AS SELECT * FROM t;\n\
             ALTER TABLE t ADD PARTITION (p=1);\nALTER TABLE u SET FILEFORMAT ORC;"
        ),
    ];
    for form in forms {
        assert_eq!(parse(&form), parse(CLEAN), "{form}");
    }
}

#[test]
fn an_error_in_a_frame_points_into_the_frame() {
    let error = refusal(&framed(&CLEAN.replace("int", "itn")));
    assert_eq!((error.place().line, error.place().character), (Some(7), Some(9)));
}

#[test]
fn a_later_alter_table_is_applied_or_refused() {
    let table = parse(
        "CREATE TABLE db.t (a INT);
         ALTER TABLE T SET SERDEPROPERTIES ('serialization.encoding'='GBK');
         ALTER TABLE db.t SET TBLPROPERTIES ('skip.header.line.count'='1');
         ALTER TABLE t SET LOCATION '/new';
         ALTER TABLE other.t SET LOCATION '/other';",
    );
    assert_eq!(table.property("serialization.encoding"), Some("GBK"));
    assert_eq!(table.property("skip.header.line.count"), Some("1"));
    assert_eq!(table.location(), Some("/new"));
    let error = refusal("CREATE TABLE t (a INT);\nALTER TABLE t ADD COLUMNS (b INT)");
    assert_eq!(error.place().line, Some(2));
}

#[test]
fn a_script_splits_outside_quotes_and_comments() {
    let script = ";; SELECT ';', `;` /* ; */ FROM t;\n-- ;\nCREATE TABLE t (\na);\nSELECT 'open;";
    let found: Vec<_> = statements(script).collect();
    let facts =
        found.iter().map(|it| (it.text(), it.line(), it.is_terminated(), it.is_create_table()));
    let expected = [
        ("SELECT ';', `;` /* ; */ FROM t", 1, true, false),
        ("CREATE TABLE t (\na)", 3, true, true),
        ("SELECT 'open;", 5, false, false),
    ];
    assert_eq!(facts.collect::<Vec<_>>(), expected);
    assert_eq!(found[1].table().unwrap_err().place().line, Some(4));
    assert_eq!(statements(" -- nothing\n;").count(), 0);
}
