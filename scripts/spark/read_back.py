"""Has Spark's Hive support read partitioned tables that the hive-serde command wrote.

Each is a copy of a table that Hive wrote, and Spark must find the same partitions and rows in both.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession

CASES = Path(__file__).resolve().parents[2] / "testdata" / "tables"
NAMES = ["text_partition_strings", "text_partition_date_int"]


def start_spark(scratch: Path) -> SparkSession:
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": f"-Dderby.system.home={scratch}",
        "spark.ui.enabled": "false",
        "spark.log.level": "ERROR",
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        "spark.sql.session.timeZone": "UTC",
        # In ANSI mode, Spark fails on the folder of NULL in a column that is not a STRING.
        "spark.sql.ansi.enabled": "false",
    }
    builder = SparkSession.builder.master("local[1]").config(map=settings)
    return builder.enableHiveSupport().getOrCreate()


def contents(spark: SparkSession, name: str, folder: Path) -> tuple[list[str], list[str]]:
    """The partitions and the rows of a case's table in `folder`."""
    ddl = (CASES / name / "table.sql").read_text().strip().removesuffix(";")
    spark.sql(f"{ddl} LOCATION '{folder}'")
    spark.sql(f"MSCK REPAIR TABLE {name}")
    partitions = [row[0] for row in spark.sql(f"SHOW PARTITIONS {name}").collect()]
    rows = spark.table(name).toJSON().collect()
    spark.sql(f"DROP TABLE {name}")
    return sorted(partitions), sorted(rows)


def main(command: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        spark = start_spark(scratch)
        for name in NAMES:
            ddl, original, copy = CASES / name / "table.sql", CASES / name / "data", scratch / name
            subprocess.run([command, "convert", ddl, original, "--to", ddl, "-o", copy], check=True)
            partitions, rows = contents(spark, name, copy)
            expected_rows = (CASES / name / "expected.jsonl").read_bytes().count(b"\n")
            if (partitions, rows) != contents(spark, name, original) or len(rows) != expected_rows:
                sys.exit(f"{name}: Spark reads the copy differently:\n{partitions}\n{rows}")
            print(f"{name}: the same {len(rows)} rows in the same {len(partitions)} partitions")
        spark.stop()


if __name__ == "__main__":
    main(sys.argv[1])
