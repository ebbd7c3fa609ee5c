//! Real servers on loopback, which `scripts/with-s3` and `scripts/with-hdfs` start.

use std::env;

use hive_serde::Table;

use crate::object_stores::{exercise_large_file, exercise_writes};

fn opener(base_url: String) -> impl Fn(&str, &str) -> Table {
    let run = std::process::id();
    move |name, ddl| Table::open(ddl.parse().unwrap(), &format!("{base_url}/{run}/{name}")).unwrap()
}

#[cfg(feature = "s3")]
mod s3 {
    use std::process::Command;

    use super::*;
    use crate::fixture::{PLAIN, try_read};
    use crate::object_stores::exercise_long_listing;

    fn bucket() -> String {
        let endpoint = env::var("AWS_ENDPOINT_URL").unwrap_or_default();
        assert!(endpoint.starts_with("http://127.0.0.1:"), "run this under scripts/with-s3");
        env::var("HIVE_SERDE_TEST_S3").unwrap()
    }

    #[test]
    #[ignore = "needs scripts/with-s3"]
    fn writes_and_reads_partitions() {
        exercise_writes(&opener(bucket()));
    }

    #[test]
    #[ignore = "needs scripts/with-s3"]
    fn uploads_in_parts_and_reads_in_ranges() {
        exercise_large_file(&opener(bucket().replace("s3:", "s3a:")));
    }

    #[test]
    #[ignore = "needs scripts/with-s3"]
    fn lists_over_a_thousand_keys() {
        exercise_long_listing(&opener(bucket().replace("s3:", "s3n:")));
    }

    #[test]
    #[ignore = "needs scripts/with-s3"]
    fn a_failure_shows_no_credentials() {
        let open = opener(bucket() + "-missing");
        if let Ok(secret) = env::var("AWS_SESSION_TOKEN") {
            let error = try_read(open("t", PLAIN).scan()).unwrap_err().to_string();
            assert!(error.contains("s3://tests-missing/") && !error.contains(&secret), "{error}");
            return;
        }
        // The environment is shared by all tests, so the wrong credentials get their own process.
        let names = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
        let child = Command::new(env::current_exe().unwrap())
            .args(["--ignored", "--exact", "servers::s3::a_failure_shows_no_credentials"])
            .envs(names.map(|name| (name, "wrong-dummy-credential")))
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&child.stdout);
        assert!(child.status.success() && printed.contains("1 passed"), "{printed}");
    }
}

#[cfg(feature = "hdfs")]
#[test]
#[ignore = "needs scripts/with-hdfs"]
fn hdfs() {
    let url = env::var("HIVE_SERDE_TEST_HDFS").unwrap_or_default();
    assert!(url.starts_with("hdfs://127.0.0.1:"), "run this under scripts/with-hdfs");
    let open = opener(url);
    exercise_writes(&open);
    exercise_large_file(&open);
}
