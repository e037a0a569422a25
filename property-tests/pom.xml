<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.stet</groupId>
    <artifactId>stet-parent</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>stet-property-tests</artifactId>

  <properties>
    <!--
      The launcher has flags like these. The tests of core run as a plain library would.
      A node limit of 1 turns the optimizing compiler off, which outside hashing costs more than it gives.
    -->
    <test.module.flags>
      --enable-native-access=ALL-UNNAMED
      -XX:CompileCommand=quiet
      -XX:CompileCommand=MaxNodeLimit,*::*,1
      -XX:CompileCommand=MaxNodeLimit,dev.stet.fingerprint.*::*,80000
    </test.module.flags>
  </properties>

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
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcprov-jdk18on</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <version>3.54.1.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <version>42.7.15</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.mariadb.jdbc</groupId>
      <artifactId>mariadb-java-client</artifactId>
      <version>3.5.11</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <!-- This module has tests alone, so target/classes is missing from its class path. -->
            <arg>-Xlint:-path</arg>
          </compilerArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
