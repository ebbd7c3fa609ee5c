CREATE TABLE la_hive23_orc (
  id INT,
  d DATE,
  ts TIMESTAMP
)
STORED AS ORC;
