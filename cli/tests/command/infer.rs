//! `infer`.

use crate::Folder;

#[test]
fn the_printed_ddl_reads_the_files() {
    let text = "code\tprice\n007\t1.5\n008\t2.25\n";
    let folder = Folder::with(&[("t/day=2024-03-05/0", text)]);
    folder.put("t.sql", folder.run(&["infer", "t"]).clean());
    let rows = folder.run(&["cat", "t.sql", "--format=csv", "--columns=code,day"]).clean();
    assert_eq!(rows, "code,day\n007,2024-03-05\n008,2024-03-05\n");

    let piped = folder.pipe(text.as_bytes(), &["infer", "-"]).clean();
    assert!(piped.contains(r"FIELDS TERMINATED BY '\t'") && piped.ends_with(";\n"), "{piped}");
    folder.run(&["infer", "gone"]).fails(1, "gone");
}
