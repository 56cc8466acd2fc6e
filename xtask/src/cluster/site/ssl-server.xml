<?xml version="1.0"?>
<configuration>
  <property><name>ssl.server.keystore.location</name><value>@CLUSTER@/data/secrets/server.jks</value></property>
  <property><name>ssl.server.keystore.password</name><value>only-a-test</value></property>
  <property><name>ssl.server.keystore.keypassword</name><value>only-a-test</value></property>
</configuration>
