CREATE TABLE la_hive23_rc_binary (
  id INT,
  d DATE,
  ts TIMESTAMP
)
STORED AS RCFILE;
