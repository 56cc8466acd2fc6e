<?xml version="1.0"?>
<configuration>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.75</value></property>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>default,batch,closed,planned</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value>hadoop</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_administer_queue</name><value>hadoop</value></property>

  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>68</value></property>
  <property><name>yarn.scheduler.capacity.root.default.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.default.acl_submit_applications</name><value>*</value></property>

  <!-- Has room for one application master, so a second job has to wait. -->
  <property><name>yarn.scheduler.capacity.root.batch.capacity</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.batch.user-limit-factor</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.batch.maximum-am-resource-percent</name><value>0.01</value></property>
  <property><name>yarn.scheduler.capacity.root.batch.acl_submit_applications</name><value>*</value></property>

  <!-- Admits nobody. -->
  <property><name>yarn.scheduler.capacity.root.closed.capacity</name><value>1</value></property>

  <property><name>yarn.scheduler.capacity.root.planned.capacity</name><value>30</value></property>
  <property><name>yarn.scheduler.capacity.root.planned.user-limit-factor</name><value>4</value></property>
  <property><name>yarn.scheduler.capacity.root.planned.reservable</name><value>true</value></property>
  <property><name>yarn.scheduler.capacity.root.planned.acl_submit_applications</name><value>*</value></property>
</configuration>
