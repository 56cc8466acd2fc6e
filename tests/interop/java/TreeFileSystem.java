import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** {@code mem://fs}: a case's files, with lengths and block locations but no contents. */
public class TreeFileSystem extends RawLocalFileSystem {
  /** By path; a directory has no description. */
  private static final Map<String, JsonObject> TREE = new TreeMap<>();

  /** Holds {@code files} from now on, and becomes the default file system of {@code conf}. */
  static void plant(JsonArray files, Configuration conf) {
    TREE.clear();
    TREE.put("/", null);
    for (JsonElement file : files) {
      String path = file.getAsJsonObject().get("path").getAsString();
      TREE.put(path, file.getAsJsonObject());
      for (int slash = path.indexOf('/', 1); slash > 0; slash = path.indexOf('/', slash + 1)) {
        TREE.put(path.substring(0, slash), null);
      }
    }
    conf.set("fs.defaultFS", "mem://fs");
    conf.set("fs.mem.impl", TreeFileSystem.class.getName());
  }

  @Override
  public URI getUri() {
    return URI.create("mem://fs");
  }

  @Override
  public Path getWorkingDirectory() {
    return new Path("mem://fs/user/alice");
  }

  @Override
  public FileStatus getFileStatus(Path given) throws IOException {
    Path path = makeQualified(given);
    if (!TREE.containsKey(path.toUri().getPath())) {
      throw new FileNotFoundException(path.toString());
    }
    JsonObject file = TREE.get(path.toUri().getPath());
    return file == null
        ? new FileStatus(0, true, 0, 0, 0, path)
        : new FileStatus(
            file.get("length").getAsLong(), false, 1, file.get("block_size").getAsLong(), 0, path);
  }

  @Override
  public FileStatus[] listStatus(Path given) throws IOException {
    FileStatus status = getFileStatus(given);
    if (status.isFile()) {
      return new FileStatus[] {status};
    }
    List<FileStatus> entries = new ArrayList<>();
    for (String name : TREE.keySet()) {
      Path path = new Path("mem", "fs", name);
      if (status.getPath().equals(path.getParent())) {
        entries.add(getFileStatus(path));
      }
    }
    return entries.toArray(new FileStatus[0]);
  }

  @Override
  public BlockLocation[] getFileBlockLocations(FileStatus status, long start, long length) {
    JsonArray placement = TREE.get(status.getPath().toUri().getPath()).getAsJsonArray("hosts");
    List<BlockLocation> blocks = new ArrayList<>();
    for (long offset = 0; offset < status.getLen(); offset += status.getBlockSize()) {
      JsonArray replicas = placement.get(blocks.size() % placement.size()).getAsJsonArray();
      String[] topology = new String[replicas.size()];
      String[] hosts = new String[replicas.size()];
      for (int i = 0; i < hosts.length; i++) {
        topology[i] = replicas.get(i).getAsString();
        hosts[i] = topology[i].substring(topology[i].lastIndexOf('/') + 1);
      }
      long blockLength = Math.min(status.getBlockSize(), status.getLen() - offset);
      blocks.add(new BlockLocation(hosts, hosts, topology, offset, blockLength));
    }
    return blocks.toArray(new BlockLocation[0]);
  }
}
