<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.verbena</groupId>
    <artifactId>verbena-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>verbena-soft</artifactId>
  <description>RDMA in software, over ordinary sockets</description>

  <dependencies>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-verbs</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-fuzzing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- What scripts/simulate builds with: it compiles only this module's tests, and writes down their class path. -->
    <profile>
      <id>simulate</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <skip>false</skip>
            </configuration>
          </plugin>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <phase>test-compile</phase>
                <goals>
                  <goal>build-classpath</goal>
                </goals>
                <configuration>
                  <outputFile>${project.build.directory}/simulate.classpath</outputFile>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
