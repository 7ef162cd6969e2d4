<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.verbena</groupId>
    <artifactId>verbena-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>verbena-sdp</artifactId>
  <description>Java sockets over RDMA, by the Sockets Direct Protocol</description>

  <dependencies>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-verbs</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-soft</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-fuzzing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
