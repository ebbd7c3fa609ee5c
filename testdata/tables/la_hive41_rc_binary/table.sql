CREATE TABLE la_hive41_rc_binary (
  id INT,
  d DATE,
  ts TIMESTAMP
)
STORED AS RCFILE;
