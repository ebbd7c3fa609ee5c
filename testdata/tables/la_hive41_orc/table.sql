CREATE TABLE la_hive41_orc (
  id INT,
  d DATE,
  ts TIMESTAMP
)
STORED AS ORC;
