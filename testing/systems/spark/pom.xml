<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.verbena</groupId>
    <artifactId>verbena-systems</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>verbena-systems-spark</artifactId>
  <description>Spark's shuffle under the agent. Not published.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_2.13</artifactId>
      <version>4.3.0</version>
    </dependency>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-systems-harness</artifactId>
    </dependency>
  </dependencies>

  <profiles>
    <!-- A test runs the command. The benchmark builds with no tests, and must not replace the jar that it runs from. -->
    <profile>
      <id>with-command</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.verbena</groupId>
          <artifactId>verbena-cli</artifactId>
          <type>pom</type>
          <version>${project.version}</version>
          <scope>test</scope>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
