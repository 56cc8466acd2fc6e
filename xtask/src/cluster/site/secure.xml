<?xml version="1.0"?>
<configuration>
  <!-- On the secure cluster, every site file ends by including this one. -->
  <property><name>hadoop.security.authentication</name><value>kerberos</value></property>
  <property><name>hadoop.security.authorization</name><value>true</value></property>
  <!-- The servers accept all three, and a client takes the first that it lists. -->
  <property><name>hadoop.rpc.protection</name><value>privacy,integrity,authentication</value></property>
  <property><name>hadoop.security.auth_to_local</name><value>RULE:[1:$1@$0](robot@HOWDAH.TEST)s/.*/bob/ DEFAULT</value></property>
  <property><name>hadoop.proxyuser.alice.users</name><value>bob</value></property>
  <property><name>hadoop.proxyuser.alice.hosts</name><value>*</value></property>

  <!-- The daemons share a JVM, and so a login. -->
  <property><name>cluster.principal</name><value>hadoop/_HOST@HOWDAH.TEST</value></property>
  <property><name>cluster.keytab</name><value>@CLUSTER@/data/secrets/hadoop.keytab</value></property>
  <property><name>dfs.namenode.kerberos.principal</name><value>${cluster.principal}</value></property>
  <property><name>dfs.namenode.keytab.file</name><value>${cluster.keytab}</value></property>
  <property><name>dfs.datanode.kerberos.principal</name><value>${cluster.principal}</value></property>
  <property><name>dfs.datanode.keytab.file</name><value>${cluster.keytab}</value></property>
  <property><name>yarn.resourcemanager.principal</name><value>${cluster.principal}</value></property>
  <property><name>yarn.resourcemanager.keytab</name><value>${cluster.keytab}</value></property>
  <property><name>yarn.nodemanager.principal</name><value>${cluster.principal}</value></property>
  <property><name>yarn.nodemanager.keytab</name><value>${cluster.keytab}</value></property>
  <property><name>mapreduce.jobhistory.principal</name><value>${cluster.principal}</value></property>
  <property><name>mapreduce.jobhistory.keytab</name><value>${cluster.keytab}</value></property>

  <property><name>dfs.block.access.token.enable</name><value>true</value></property>
  <property><name>dfs.data.transfer.protection</name><value>privacy</value></property>
  <property><name>dfs.encrypt.data.transfer.cipher.suites</name><value>AES/CTR/NoPadding</value></property>
  <property><name>mapreduce.shuffle.ssl.enabled</name><value>true</value></property>
  <property><name>mapreduce.cluster.acls.enabled</name><value>true</value></property>

  <property><name>dfs.http.policy</name><value>HTTPS_ONLY</value></property>
  <property><name>yarn.http.policy</name><value>HTTPS_ONLY</value></property>
  <property><name>mapreduce.jobhistory.http.policy</name><value>HTTPS_ONLY</value></property>
  <property><name>yarn.resourcemanager.webapp.https.address.rm1</name><value>localhost:8090</value></property>
  <property><name>yarn.resourcemanager.webapp.https.address.rm2</name><value>localhost:8190</value></property>
  <property><name>yarn.nodemanager.webapp.https.address</name><value>localhost:${cluster.node}8044</value></property>
  <property><name>mapreduce.jobhistory.webapp.https.address</name><value>localhost:19890</value></property>
  <property><name>hadoop.http.filter.initializers</name><value>org.apache.hadoop.security.AuthenticationFilterInitializer</value></property>
  <property><name>hadoop.http.authentication.type</name><value>kerberos</value></property>
  <property><name>hadoop.http.authentication.kerberos.principal</name><value>HTTP/_HOST@HOWDAH.TEST</value></property>
  <property><name>hadoop.http.authentication.kerberos.keytab</name><value>${cluster.keytab}</value></property>
  <property><name>dfs.web.authentication.kerberos.principal</name><value>HTTP/_HOST@HOWDAH.TEST</value></property>
  <property><name>dfs.web.authentication.kerberos.keytab</name><value>${cluster.keytab}</value></property>
</configuration>
