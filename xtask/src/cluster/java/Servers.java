import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/**
 * Hadoop's own daemons in one JVM, configured by the site files on the class path.
 *
 * <p>Arguments: the control port, then the user who gets an HDFS home. Prints "ready" once jobs can
 * run. Each connection to the control port sends one line ("stop N" or "start N" for NodeManager 1
 * or 2, or "failover") and is answered with "ok" or an error.
 */
public final class Servers {
  private final Map<Integer, NodeManager> nodes = new ConcurrentHashMap<>();
  private ResourceManager resourceManager;
  private int activeId = 1;

  public static void main(String[] args) {
    try (ServerSocket control =
        new ServerSocket(Integer.parseInt(args[0]), 8, InetAddress.getLoopbackAddress())) {
      // Lets several daemons register metrics under the same names.
      DefaultMetricsSystem.setMiniClusterMode(true);
      Servers servers = new Servers();
      servers.start(args[1]);
      System.out.println("ready");
      while (true) {
        try (Socket client = control.accept()) {
          servers.serve(client);
        }
      }
    } catch (Throwable failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private void start(String user) throws Exception {
    // Registers every default resource before two threads race to do so.
    new HdfsConfiguration();
    new YarnConfiguration(new JobConf());
    // Does nothing without Kerberos. A daemon's own login comes too late for parts of its set-up.
    SecurityUtil.login(
        new YarnConfiguration(),
        YarnConfiguration.RM_KEYTAB,
        YarnConfiguration.RM_PRINCIPAL,
        "localhost");
    Future<?> storage =
        inBackground(
            () -> {
              startHdfs(user);
              JobHistoryServer history = new JobHistoryServer();
              history.init(new YarnConfiguration(new JobConf()));
              history.start();
              return null;
            });
    startResourceManager();
    startNode(1);
    startNode(2);
    storage.get();
  }

  private static Future<?> inBackground(Callable<?> work) {
    FutureTask<?> task = new FutureTask<>(work);
    new Thread(task).start();
    return task;
  }

  private static void startHdfs(String user) throws Exception {
    Configuration conf = new HdfsConfiguration();
    NameNode.format(conf);
    NameNode nameNode = NameNode.createNameNode(new String[0], conf);
    DataNode.createDataNode(new String[0], new HdfsConfiguration());
    while (nameNode.getNamesystem().getNumLiveDataNodes() == 0 || nameNode.isInSafeMode()) {
      Thread.sleep(20);
    }
    FileSystem hdfs = FileSystem.get(conf);
    String staging = "/tmp/hadoop-yarn/staging";
    for (String shared : new String[] {"/tmp", "/tmp/logs", staging, staging + "/history"}) {
      FileSystem.mkdirs(hdfs, new Path(shared), new FsPermission((short) 01777));
    }
    Path home = new Path("/user", user);
    hdfs.mkdirs(home);
    hdfs.setOwner(home, user, user);
  }

  private void startResourceManager() throws Exception {
    Configuration conf = new YarnConfiguration();
    conf.set(YarnConfiguration.RM_HA_ID, "rm" + activeId);
    resourceManager = new ResourceManager();
    resourceManager.init(conf);
    resourceManager.start();
    resourceManager
        .getRMContext()
        .getRMAdminService()
        .transitionToActive(new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER));
  }

  private void startNode(int number) {
    Configuration conf = new YarnConfiguration();
    // The site file builds each node's ports and directories from this number.
    conf.setInt("cluster.node", number);
    conf.setInt("mapreduce.shuffle.port", number * 10000 + 3562);
    NodeManager node = new NodeManager();
    node.init(conf);
    node.start();
    nodes.put(number, node);
  }

  private void serve(Socket client) throws Exception {
    String line = new BufferedReader(new InputStreamReader(client.getInputStream())).readLine();
    PrintWriter reply = new PrintWriter(client.getOutputStream(), true);
    try {
      String[] words = line.split(" ");
      switch (words[0]) {
        case "stop" -> nodes.remove(Integer.valueOf(words[1])).stop();
        case "start" -> startNode(Integer.parseInt(words[1]));
        case "failover" -> {
          resourceManager.stop();
          activeId = 3 - activeId;
          startResourceManager();
        }
        default -> throw new IllegalArgumentException("unknown command " + words[0]);
      }
      reply.println("ok");
    } catch (Exception failure) {
      failure.printStackTrace();
      reply.println(failure);
    }
  }
}
