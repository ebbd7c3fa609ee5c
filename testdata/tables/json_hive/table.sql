CREATE TABLE json_hive (
  id INT,
  name STRING,
  amount DECIMAL(12,3),
  seen TIMESTAMP,
  tags ARRAY<STRING>,
  counts MAP<STRING,INT>,
  owner STRUCT<born:DATE,score:DOUBLE>
)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.JsonSerDe'
STORED AS TEXTFILE;
