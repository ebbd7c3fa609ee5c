"""Prints the rows that pyarrow, fastavro or Spark finds in each file, as canonical JSON."""

import datetime
import decimal
import json
import sys

MAPS = ("m", "u")


def canonical(value, name=""):
    if isinstance(value, dict):
        members = [[key, canonical(item, key)] for key, item in value.items()]
        return members if name in MAPS else [item for _, item in members]
    if isinstance(value, list | tuple):
        names = getattr(value, "__fields__", [""] * len(value))
        return [canonical(item, name) for item, name in zip(value, names, strict=True)]
    if isinstance(value, datetime.datetime):
        return value.replace(tzinfo=None).isoformat(" ", "microseconds") + "000"
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return f"{value:f}"
    if isinstance(value, float):
        return json.dumps(value)
    return value.hex() if isinstance(value, bytes | bytearray) else value


def with_pyarrow(path):
    import pyarrow.parquet

    options = {"coerce_int96_timestamp_unit": "us", "page_checksum_verification": True}
    return canonical(pyarrow.parquet.ParquetFile(path, **options).read().to_pylist())


def with_fastavro(path):
    import fastavro

    with open(path, "rb") as file:
        rows = canonical(list(fastavro.reader(file)))
    # The last column is a union of INT and STRING, whose tags fastavro leaves out.
    for row in rows:
        if row[-1] is not None:
            row[-1] = {"tag": int(isinstance(row[-1], str)), "value": row[-1]}
    return rows


def with_spark(path):
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.session.timeZone": "UTC",
    }
    spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    return canonical(spark.read.parquet(path).collect())


read = {"pyarrow": with_pyarrow, "fastavro": with_fastavro, "spark": with_spark}[sys.argv[1]]
print(json.dumps([{"rows": read(path)} for path in sys.argv[2:]]))
