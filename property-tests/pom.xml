<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.stet</groupId>
    <artifactId>stet-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>stet-property-tests</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.stet</groupId>
      <artifactId>stet-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
