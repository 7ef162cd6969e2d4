<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.verbena</groupId>
    <artifactId>verbena-systems</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>verbena-systems-http</artifactId>
  <description>The JDK's HttpClient and HttpServer under the agent. Not published.</description>

  <dependencies>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-systems-harness</artifactId>
    </dependency>
  </dependencies>
</project>
