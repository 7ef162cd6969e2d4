<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>linux-${os.arch}</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <componentDescriptors>
    <componentDescriptor>command.xml</componentDescriptor>
  </componentDescriptors>
  <fileSets>
    <fileSet>
      <directory>target/runtime</directory>
      <excludes>
        <exclude>bin/*</exclude>
        <exclude>lib/jspawnhelper</exclude>
        <!-- These class archives are for options that the command never gives. -->
        <exclude>lib/server/classes_*.jsa</exclude>
      </excludes>
      <outputDirectory>lib/verbena/runtime</outputDirectory>
      <fileMode>0644</fileMode>
    </fileSet>
    <fileSet>
      <directory>target/runtime</directory>
      <includes>
        <include>bin/*</include>
        <include>lib/jspawnhelper</include>
      </includes>
      <outputDirectory>lib/verbena/runtime</outputDirectory>
      <fileMode>0755</fileMode>
    </fileSet>
  </fileSets>
</assembly>
