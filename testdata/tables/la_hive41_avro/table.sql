CREATE TABLE la_hive41_avro (
  id INT,
  d DATE,
  ts TIMESTAMP
)
STORED AS AVRO;
