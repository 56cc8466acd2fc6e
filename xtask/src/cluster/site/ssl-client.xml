<?xml version="1.0"?>
<configuration>
  <property><name>ssl.client.truststore.location</name><value>@CLUSTER@/data/secrets/trust.jks</value></property>
  <property><name>ssl.client.truststore.password</name><value>only-a-test</value></property>
</configuration>
