<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.verbena</groupId>
    <artifactId>verbena-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>verbena-explain</artifactId>
  <description>Reads RDMA failure logs and names the first fault</description>

  <dependencies>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-verbs</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-doctor</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jsoup</groupId>
      <artifactId>jsoup</artifactId>
      <version>1.24.1</version>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
      <version>3.3.0</version>
    </dependency>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-fuzzing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <!-- Most concatenations here run once, and linking each with invokedynamic slows the start. -->
            <arg>-XDstringConcat=inline</arg>
          </compilerArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
