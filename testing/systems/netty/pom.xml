<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.verbena</groupId>
    <artifactId>verbena-systems</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>verbena-systems-netty</artifactId>
  <description>Netty's own test suite under the agent, and Netty programs for tests and the benchmark. Not published.</description>

  <properties>
    <netty.version>4.2.21.Final</netty.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-testsuite</artifactId>
      <version>${netty.version}</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-native-epoll</artifactId>
      <version>${netty.version}</version>
      <classifier>linux-x86_64</classifier>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-native-epoll</artifactId>
      <version>${netty.version}</version>
      <classifier>linux-aarch_64</classifier>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
    </dependency>
    <!-- Netty's suite runs on the system's class path, which lacks what our parent POM has for tests only. -->
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>runtime</scope>
    </dependency>
    <!-- For the one program that names our provider. -->
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-nio</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-systems-harness</artifactId>
    </dependency>
  </dependencies>
</project>
