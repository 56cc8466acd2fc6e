import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.hdfs.HdfsConfiguration;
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
 * run. Each connection to the control port sends one line: "stop N" or "start N" for NodeManager 1
 * or 2, "failover", "reserve" or "refresh". It is answered with an error, or "ok " and any result.
 */
public final class Servers {
  private final Map<Integer, NodeManager> nodes = new HashMap<>();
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
    // Registers every default resource.
    new HdfsConfiguration();
    new YarnConfiguration(new JobConf());
    // Does nothing without Kerberos. A daemon's own login comes too late for parts of its set-up.
    SecurityUtil.login(
        new YarnConfiguration(),
        YarnConfiguration.RM_KEYTAB,
        YarnConfiguration.RM_PRINCIPAL,
        "localhost");
    // One at a time, since the daemons share much static state that is not made for races.
    startHdfs(user);
    startResourceManager();
    JobHistoryServer history = new JobHistoryServer();
    history.init(new YarnConfiguration(new JobConf()));
    history.start();
    startNode(1);
    startNode(2);
  }

  private static void startHdfs(String user) throws Exception {
    Hdfs hdfs = new Hdfs(new HdfsConfiguration());
    String staging = "/tmp/hadoop-yarn/staging";
    for (String shared : new String[] {"/tmp/logs", staging, staging + "/history"}) {
      hdfs.share(shared);
    }
    Path home = new Path("/user", user);
    hdfs.files.mkdirs(home);
    hdfs.files.setOwner(home, user, user);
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
      reply.println("ok " + obey(line.split(" ")));
    } catch (Exception failure) {
      failure.printStackTrace();
      reply.println(failure);
    }
  }

  private String obey(String[] words) throws Exception {
    switch (words[0]) {
      case "stop" -> nodes.remove(Integer.valueOf(words[1])).stop();
      case "start" -> startNode(Integer.parseInt(words[1]));
      case "failover" -> {
        resourceManager.stop();
        activeId = 3 - activeId;
        startResourceManager();
      }
      case "reserve" -> {
        return Reservations.make(resourceManager).toString();
      }
      case "refresh" -> resourceManager.getRMContext().getRMAdminService().refreshQueues();
      default -> throw new IllegalArgumentException("unknown command " + words[0]);
    }
    return "";
  }
}
