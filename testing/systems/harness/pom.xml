<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.verbena</groupId>
    <artifactId>verbena-systems</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>verbena-systems-harness</artifactId>
  <description>Starts a system's JVMs for a test, and reads the agent's report. Not published.</description>

  <dependencies>
    <!-- Has the agent's jar built before any system's tests run, and stays off their class paths. -->
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-nio</artifactId>
      <scope>provided</scope>
    </dependency>
    <!-- Not jackson-databind, which shares its annotations with the older Jackson that the systems bring. -->
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
      <version>3.3.0</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>compile</scope>
    </dependency>
  </dependencies>
</project>
