<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.verbena</groupId>
  <artifactId>verbena-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <name>Verbena</name>
  <description>The OpenFabrics RDMA stack for the JVM</description>

  <modules>
    <module>bom</module>
    <module>verbs</module>
    <module>testing/fuzzing</module>
    <module>soft</module>
    <module>ibverbs</module>
    <module>srp</module>
    <module>sdp</module>
    <module>explain</module>
    <module>testkit</module>
    <module>cli</module>
    <module>examples</module>
    <module>dist</module>
    <module>testing/acceptance</module>
  </modules>

  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- MustBeClosedChecker allows no arena that outlives a method, and a region owns one. -->
    <errorprone>-Xplugin:ErrorProne -Xep:MustBeClosedChecker:OFF</errorprone>
    <!-- The tests of testing/acceptance that its default run leaves out. -->
    <excludedTags>interop</excludedTags>
    <testJvmFlags/>
    <argLine>${testJvmFlags}</argLine>
    <!-- For cli and acceptance, which are built last, when no other module is left to use the second core. -->
    <lastModuleForks>1</lastModuleForks>
    <!-- A module that is only for the build, the tests or the archive sets this. -->
    <unpublished>false</unpublished>
    <maven.deploy.skip>${unpublished}</maven.deploy.skip>
    <maven.install.skip>${unpublished}</maven.install.skip>
    <maven.javadoc.skip>${unpublished}</maven.javadoc.skip>
    <maven.source.skip>${unpublished}</maven.source.skip>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>6.1.3</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <!-- Not imported from the BOM, which a build of only some modules would not install. -->
      <dependency>
        <groupId>dev.verbena</groupId>
        <artifactId>verbena-verbs</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbena</groupId>
        <artifactId>verbena-soft</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbena</groupId>
        <artifactId>verbena-ibverbs</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbena</groupId>
        <artifactId>verbena-srp</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbena</groupId>
        <artifactId>verbena-sdp</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbena</groupId>
        <artifactId>verbena-explain</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbena</groupId>
        <artifactId>verbena-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbena</groupId>
        <artifactId>verbena-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbena</groupId>
        <artifactId>verbena-fuzzing</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <environmentVariables>
              <!-- Keeps the LUN maps of the tests' targets out of the user's state folder. -->
              <STATE_DIRECTORY>${project.build.directory}/state</STATE_DIRECTORY>
            </environmentVariables>
            <properties>
              <configurationParameters>
                junit.jupiter.execution.timeout.default = 120s
                jqwik.database =
                jqwik.reporting.onlyfailures = true
              </configurationParameters>
            </properties>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-source-plugin</artifactId>
          <version>3.4.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.12.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-site-plugin</artifactId>
          <version>3.22.0</version>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <palantirJavaFormat>
                <version>2.103.0</version>
              </palantirJavaFormat>
              <removeUnusedImports/>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- On, unless -Dquick says that only the classes are wanted. -->
    <profile>
      <id>documented</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <configuration>
              <doclint>all,-missing</doclint>
              <quiet>true</quiet>
              <use>false</use>
              <!-- The plugin takes a package that is exported to our own modules for API. -->
              <excludePackageNames>dev.verbena.verbs.*,dev.verbena.soft,dev.verbena.soft.*,dev.verbena.ibverbs,dev.verbena.ibverbs.*</excludePackageNames>
              <additionalOptions>--no-fonts</additionalOptions>
              <additionalJOptions>-J-XX:TieredStopAtLevel=1</additionalJOptions>
              <bottom>Verbena ${project.version}</bottom>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- What ./check adds to a plain build: the format check, Error Prone on all code, NullAway on the source. -->
    <profile>
      <id>lint</id>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>true</failOnWarning>
              <compilerArgs>
                <arg>-Xlint:all,-processing,-module,-try,-exports,-requires-automatic,-restricted</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.53.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.verbena -XepOpt:NullAway:JSpecifyMode=true</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!--
      What a plain ./check builds with. It has a folder of its own, so that it never takes classes that another build
      compiled without Error Prone for checked ones. It leaves out the tests tagged "extended".
    -->
    <profile>
      <id>incremental</id>
      <properties>
        <excludedGroups>extended</excludedGroups>
        <excludedTags>interop,extended</excludedTags>
        <!-- In runs this short, the optimising compiler takes more time than it saves. -->
        <testJvmFlags>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</testJvmFlags>
        <lastModuleForks>2</lastModuleForks>
      </properties>
      <build>
        <directory>${project.basedir}/target/check</directory>
      </build>
    </profile>

    <!-- What scripts/fuzz builds with: it adds Jazzer to each module's tests, and writes down their class path. -->
    <profile>
      <id>fuzz</id>
      <dependencies>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer</artifactId>
          <version>0.30.0</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <version>3.11.0</version>
            <executions>
              <execution>
                <phase>test-compile</phase>
                <goals>
                  <goal>build-classpath</goal>
                </goals>
                <configuration>
                  <outputFile>${project.build.directory}/fuzz.classpath</outputFile>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
