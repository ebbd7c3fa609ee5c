CREATE TABLE la_hive41_seq_lazybinary (
  id INT,
  d DATE,
  ts TIMESTAMP
)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe'
STORED AS SEQUENCEFILE;
