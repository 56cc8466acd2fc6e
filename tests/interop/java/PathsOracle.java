import com.google.gson.JsonObject;
import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Parses, joins and qualifies paths, and expands globs. */
public class PathsOracle extends Oracle {
  private final Configuration conf = new Configuration(false);

  @Override
  Object answer(JsonObject question) throws Exception {
    if (question.has("pattern")) {
      TreeFileSystem.plant(question.getAsJsonArray("tree"), conf);
      FileStatus[] found = FileSystem.get(conf).globStatus(parse(question, "pattern"));
      return found == null
          ? null
          : Arrays.stream(found).map(status -> status.getPath().toString()).distinct().toList();
    }
    if (question.has("uri")) {
      return new Path(new URI(question.get("uri").getAsString())).toString();
    }
    Path path = parse(question, "path");
    Map<String, Object> answer = new HashMap<>();
    answer.put("string", path.toString());
    answer.put("uri", path.toUri().toString().replace("///", "/"));
    answer.put("name", path.getName());
    answer.put("parent", path.getParent() == null ? null : path.getParent().toString());
    answer.put("depth", path.depth());
    answer.put("joined", new Path(parse(question, "parent"), path).toString());
    Path home = new Path("hdfs://nn:8020/user/alice");
    answer.put("qualified", path.makeQualified(URI.create("hdfs://nn:8020"), home).toString());
    return answer;
  }

  /** Hadoop leaves a slash after a final dot segment until the path is parsed a second time. */
  private static Path parse(JsonObject question, String field) {
    Path path = new Path(question.get(field).getAsString());
    return path.toString().endsWith("/") ? new Path(path.toString()) : path;
  }
}
