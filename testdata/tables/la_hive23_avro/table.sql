CREATE TABLE la_hive23_avro (
  id INT,
  d DATE,
  ts TIMESTAMP
)
STORED AS AVRO;
