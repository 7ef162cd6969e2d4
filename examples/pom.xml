<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.verbena</groupId>
    <artifactId>verbena-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>verbena-examples</artifactId>
  <description>Small programs to read and to copy. Not published.</description>

  <properties>
    <unpublished>true</unpublished>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-soft</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-srp</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
