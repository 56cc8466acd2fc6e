<?xml version="1.0"?>
<configuration>
  <property><name>fs.defaultFS</name><value>hdfs://localhost:8020</value></property>
  <property><name>hadoop.tmp.dir</name><value>@CLUSTER@/data</value></property>
  <!-- The cluster's users have no accounts on this machine. -->
  <property><name>hadoop.user.group.static.mapping.overrides</name><value>dr.who=;hadoop=hadoop;alice=alice;bob=bob</value></property>
</configuration>
