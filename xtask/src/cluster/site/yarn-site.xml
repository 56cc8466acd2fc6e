<?xml version="1.0"?>
<configuration>
  <!-- One ResourceManager runs at a time; a failover stops it and starts the other. -->
  <property><name>yarn.resourcemanager.ha.enabled</name><value>true</value></property>
  <property><name>yarn.resourcemanager.ha.automatic-failover.enabled</name><value>false</value></property>
  <property><name>yarn.resourcemanager.cluster-id</name><value>test</value></property>
  <property><name>yarn.resourcemanager.ha.rm-ids</name><value>rm1,rm2</value></property>
  <property><name>yarn.resourcemanager.hostname.rm1</name><value>localhost</value></property>
  <property><name>yarn.resourcemanager.hostname.rm2</name><value>localhost</value></property>
  <property><name>yarn.resourcemanager.scheduler.address.rm2</name><value>localhost:8130</value></property>
  <property><name>yarn.resourcemanager.resource-tracker.address.rm2</name><value>localhost:8131</value></property>
  <property><name>yarn.resourcemanager.address.rm2</name><value>localhost:8132</value></property>
  <property><name>yarn.resourcemanager.admin.address.rm2</name><value>localhost:8133</value></property>
  <property><name>yarn.resourcemanager.webapp.address.rm2</name><value>localhost:8188</value></property>
  <property><name>yarn.resourcemanager.webapp.address.rm1</name><value>localhost:8088</value></property>
  <property><name>yarn.resourcemanager.recovery.enabled</name><value>true</value></property>
  <property><name>yarn.resourcemanager.fs.state-store.uri</name><value>file://${hadoop.tmp.dir}/rm-state</value></property>
  <property><name>yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms</name><value>1000</value></property>
  <property><name>yarn.client.failover-sleep-base-ms</name><value>100</value></property>
  <property><name>yarn.client.failover-sleep-max-ms</name><value>500</value></property>

  <property><name>yarn.acl.enable</name><value>true</value></property>
  <property><name>yarn.admin.acl</name><value>hadoop</value></property>
  <property><name>yarn.cluster.max-application-priority</name><value>10</value></property>
  <property><name>yarn.resourcemanager.reservation-system.enable</name><value>true</value></property>
  <property><name>yarn.scheduler.minimum-allocation-mb</name><value>256</value></property>
  <property><name>yarn.log-aggregation-enable</name><value>true</value></property>

  <property><name>yarn.nodemanager.hostname</name><value>localhost</value></property>
  <property><name>yarn.nodemanager.address</name><value>localhost:${cluster.node}8041</value></property>
  <property><name>yarn.nodemanager.localizer.address</name><value>localhost:${cluster.node}8040</value></property>
  <property><name>yarn.nodemanager.webapp.address</name><value>localhost:${cluster.node}8042</value></property>
  <property><name>yarn.nodemanager.local-dirs</name><value>${hadoop.tmp.dir}/node${cluster.node}</value></property>
  <property><name>yarn.nodemanager.log-dirs</name><value>@CLUSTER@/logs/node${cluster.node}</value></property>
  <property><name>yarn.nodemanager.resource.memory-mb</name><value>4096</value></property>
  <property><name>yarn.nodemanager.aux-services</name><value>mapreduce_shuffle</value></property>
  <property><name>yarn.nodemanager.env-whitelist</name><value>JAVA_HOME,HADOOP_COMMON_HOME,HADOOP_HDFS_HOME,HADOOP_CONF_DIR,HADOOP_YARN_HOME,HADOOP_MAPRED_HOME,PATH,LANG,TZ,JAVA_TOOL_OPTIONS,KRB5_CONFIG</value></property>
  <!-- Keeps container logs and launch scripts to look at. -->
  <property><name>yarn.nodemanager.delete.debug-delay-sec</name><value>3600</value></property>
  <property><name>yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage</name><value>100</value></property>
</configuration>
