import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.GenericOptionsParser;

/**
 * A new NameNode and its DataNode.
 *
 * <p>As a program it is a second HDFS, for tests of settings that the cluster's own does not have.
 * It takes them as -D options. It prints "ready" once files can be written, and again after each
 * line on standard input, which is "restart" or "lose".
 */
public final class Hdfs {
  private final Configuration conf;
  private final NameNode nameNode;
  private DataNode dataNode;
  /** The superuser's client. */
  final FileSystem files;

  public static void main(String[] args) {
    try {
      DefaultMetricsSystem.setMiniClusterMode(true);
      GenericOptionsParser options = new GenericOptionsParser(new HdfsConfiguration(), args);
      UserGroupInformation.setConfiguration(options.getConfiguration());
      Hdfs hdfs = new Hdfs(options.getConfiguration());
      BufferedReader orders = new BufferedReader(new InputStreamReader(System.in));
      System.out.println("ready");
      for (String order; (order = orders.readLine()) != null; System.out.println("ready")) {
        if (order.equals("lose")) {
          hdfs.addTwoDataNodesAndLoseOne();
        } else {
          hdfs.dataNode.shutdown();
          hdfs.startDataNode();
        }
      }
    } catch (Throwable failure) {
      failure.printStackTrace();
    }
    Runtime.getRuntime().halt(1);
  }

  /** Returns once anyone can write in /tmp. */
  Hdfs(Configuration conf) throws Exception {
    this.conf = conf;
    NameNode.format(new HdfsConfiguration(conf));
    nameNode = NameNode.createNameNode(new String[0], new HdfsConfiguration(conf));
    startDataNode();
    files = FileSystem.get(conf);
    share("/tmp");
  }

  private void startDataNode() throws Exception {
    dataNode = DataNode.createDataNode(new String[0], new HdfsConfiguration(conf));
    // A DataNode that has registered takes blocks only after its first heartbeat.
    while (!dataNode.isDatanodeFullyStarted()
        || nameNode.getNamesystem().getCapacityRemaining() == 0
        || nameNode.isInSafeMode()) {
      Thread.sleep(20);
    }
  }

  /** Returns when the NameNode has heard from the others since the lost one stopped. */
  private void addTwoDataNodesAndLoseOne() throws Exception {
    DataNode kept = addDataNode("kept");
    DataNode lost = addDataNode("lost");
    lost.shutdown();
    for (DataNode alive : new DataNode[] {dataNode, kept}) {
      while (describe(alive).getLastUpdateMonotonic() <= describe(lost).getLastUpdateMonotonic()) {
        Thread.sleep(20);
      }
    }
  }

  private DataNode addDataNode(String name) throws Exception {
    Configuration own = new HdfsConfiguration(conf);
    own.set("dfs.datanode.data.dir", conf.get("hadoop.tmp.dir") + "/" + name);
    DataNode node = DataNode.createDataNode(new String[0], own);
    while (!node.isDatanodeFullyStarted() || describe(node).getRemaining() == 0) {
      Thread.sleep(20);
    }
    return node;
  }

  private DatanodeInfo describe(DataNode node) {
    return nameNode
        .getNamesystem()
        .getBlockManager()
        .getDatanodeManager()
        .getDatanode(node.getDatanodeUuid());
  }

  void share(String dir) throws Exception {
    FileSystem.mkdirs(files, new Path(dir), new FsPermission((short) 01777));
  }
}
