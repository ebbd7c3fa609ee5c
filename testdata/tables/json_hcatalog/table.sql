CREATE TABLE json_hcatalog (
  id INT,
  name STRING,
  amount DECIMAL(12,3),
  seen TIMESTAMP,
  tags ARRAY<STRING>,
  counts MAP<STRING,INT>,
  owner STRUCT<born:DATE,score:DOUBLE>
)
ROW FORMAT SERDE 'org.apache.hive.hcatalog.data.JsonSerDe'
STORED AS TEXTFILE;
