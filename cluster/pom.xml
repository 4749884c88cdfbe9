<?xml version="1.0" encoding="UTF-8"?>
<!-- Lists the jars of Beam's job servers, for run.sh to fetch. Nothing is built from it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>walkbeam</groupId>
  <artifactId>job-server</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-runners-${runner}</artifactId>
      <version>2.77.0</version>
    </dependency>
  </dependencies>
</project>
