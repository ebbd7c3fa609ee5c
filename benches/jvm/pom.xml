<?xml version="1.0" encoding="UTF-8"?>
<!-- Only lists the jars that TrinoPeer.java needs. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hive-serde</groupId>
  <artifactId>trino-peer</artifactId>
  <version>0</version>

  <properties>
    <trino.version>483</trino.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.trino</groupId>
      <artifactId>trino-hive-formats</artifactId>
      <version>${trino.version}</version>
    </dependency>
  </dependencies>
</project>
