CREATE TABLE rc_text_old_header (
  id INT,
  name STRING,
  amount DECIMAL(12,3),
  seen TIMESTAMP,
  tags ARRAY<STRING>,
  counts MAP<STRING,INT>,
  owner STRUCT<born:DATE,score:DOUBLE>
)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe'
WITH SERDEPROPERTIES ('hive.exec.rcfile.use.explicit.header'='false')
STORED AS RCFILE;
