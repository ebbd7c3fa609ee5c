CREATE TABLE text_lzop (
  id INT,
  name STRING,
  amount DECIMAL(12,3),
  seen TIMESTAMP,
  tags ARRAY<STRING>,
  counts MAP<STRING,INT>,
  owner STRUCT<born:DATE,score:DOUBLE>
)
STORED AS TEXTFILE;
