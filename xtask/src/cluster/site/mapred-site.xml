<?xml version="1.0"?>
<configuration>
  <property><name>mapreduce.framework.name</name><value>yarn</value></property>
  <property><name>mapreduce.jobhistory.address</name><value>localhost:10020</value></property>
  <property><name>mapreduce.jobhistory.webapp.address</name><value>localhost:19888</value></property>
  <!-- On a busy machine, extra attempts would come and go by chance. -->
  <property><name>mapreduce.map.speculative</name><value>false</value></property>
  <property><name>mapreduce.reduce.speculative</name><value>false</value></property>
  <!-- A JVM would reserve more virtual memory than a small container is allowed. -->
  <property><name>mapreduce.admin.map.child.java.opts</name><value>-XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=64m</value></property>
  <property><name>mapreduce.admin.reduce.child.java.opts</name><value>${mapreduce.admin.map.child.java.opts}</value></property>
</configuration>
