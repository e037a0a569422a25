<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.stet</groupId>
    <artifactId>stet-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>stet-benchmarks</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.stet</groupId>
      <artifactId>stet-core</artifactId>
    </dependency>
  </dependencies>
</project>
