CREATE TABLE la_hive23_parquet (
  id INT,
  d DATE,
  ts TIMESTAMP
)
STORED AS PARQUET;
