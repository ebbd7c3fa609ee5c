CREATE TABLE la_hive41_parquet (
  id INT,
  d DATE,
  ts TIMESTAMP
)
STORED AS PARQUET;
