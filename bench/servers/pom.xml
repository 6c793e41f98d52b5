<?xml version="1.0" encoding="UTF-8"?>
<!-- The libraries of the shop and of the embedded peers, a profile for each. Maven only fetches them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>insula</groupId>
  <artifactId>server-benchmarks</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <profiles>
    <profile>
      <id>shop</id>
      <dependencies>
        <dependency><groupId>org.springframework</groupId><artifactId>spring-webmvc</artifactId><version>6.2.11</version></dependency>
        <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId><version>2.19.2</version></dependency>
        <dependency><groupId>org.freemarker</groupId><artifactId>freemarker</artifactId><version>2.3.34</version></dependency>
        <dependency><groupId>com.h2database</groupId><artifactId>h2</artifactId><version>2.3.232</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>jetty</id>
      <dependencies>
        <dependency><groupId>org.eclipse.jetty.ee10</groupId><artifactId>jetty-ee10-servlet</artifactId><version>12.0.25</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>undertow</id>
      <dependencies>
        <dependency><groupId>io.undertow</groupId><artifactId>undertow-servlet</artifactId><version>2.3.19.Final</version></dependency>
      </dependencies>
    </profile>
  </profiles>

  <build>
    <plugins>
      <plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version></plugin>
    </plugins>
  </build>
</project>
