<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.verbena</groupId>
    <artifactId>verbena-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>verbena-systems</artifactId>
  <packaging>pom</packaging>
  <description>
    Other people's systems, run unchanged under the agent. Each has a module, so that it has a class path of its own.
    A module's main sources are the programs that run on that class path, and its tests start them. Not published.
  </description>

  <modules>
    <module>harness</module>
    <module>netty</module>
    <module>grpc</module>
    <module>http</module>
    <module>kafka</module>
    <module>spark</module>
  </modules>

  <properties>
    <unpublished>true</unpublished>
    <!-- The tests' own JVMs only start processes and wait. -->
    <testJvmFlags>--enable-native-access=ALL-UNNAMED -XX:TieredStopAtLevel=1 -XX:+UseSerialGC</testJvmFlags>
    <verbena.agent>${project.basedir}/../../../nio/target/verbena-nio.jar</verbena.agent>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.verbena</groupId>
        <artifactId>verbena-systems-harness</artifactId>
        <version>${project.version}</version>
        <scope>test</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>system-class-path</id>
            <phase>compile</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/system.classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <verbena.agent>${verbena.agent}</verbena.agent>
            <verbena.target>${project.build.directory}</verbena.target>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
