import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.StorageUnit;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.util.ConfigUtil;

/** Builds a configuration from steps, and reports what Hadoop finds in it. */
public final class ConfOracle extends Oracle {
  static {
    // Registers MapReduce's deprecated keys.
    ConfigUtil.loadResources();
    System.setProperty("property", "from the system");
  }

  @Override
  Object answer(JsonObject question) throws Exception {
    Configuration conf = new Configuration(false);
    if (question.has("text")) {
      conf.set("k", question.get("text").getAsString());
      return typed(conf);
    }
    for (JsonElement element : question.getAsJsonArray("steps")) {
      JsonObject step = element.getAsJsonObject();
      if (step.has("file")) {
        conf.addResource(new Path(step.get("file").getAsString()));
      } else {
        conf.set(step.get("key").getAsString(), step.get("value").getAsString());
      }
    }
    Map<String, Object> raw = new TreeMap<>();
    conf.forEach(entry -> raw.put(entry.getKey(), entry.getValue()));
    Map<String, Object> expanded = new TreeMap<>();
    for (JsonElement key : question.getAsJsonArray("keys")) {
      expanded.put(key.getAsString(), attempt(() -> conf.get(key.getAsString())));
    }
    ByteArrayOutputStream xml = new ByteArrayOutputStream();
    conf.writeXml(xml);
    return Map.of(
        "raw", raw,
        "expanded", expanded,
        "final", new TreeSet<>(conf.getFinalParameters()),
        "xml", base64(xml.toByteArray()));
  }

  private static Map<String, Object> typed(Configuration conf) {
    return Map.of(
        "int", attempt(() -> conf.getInt("k", 0)),
        "long", attempt(() -> conf.getLong("k", 0)),
        "float", attempt(() -> Float.floatToIntBits(conf.getFloat("k", 0))),
        "double", attempt(() -> Double.doubleToLongBits(conf.getDouble("k", 0))),
        "bytes", attempt(() -> conf.getLongBytes("k", 0)),
        "time", attempt(() -> conf.getTimeDuration("k", 0, TimeUnit.MILLISECONDS)),
        "size", attempt(() -> Double.doubleToLongBits(conf.getStorageSize("k", 0, StorageUnit.KB))),
        "strings", attempt(() -> conf.getStringCollection("k")),
        "trimmed", attempt(() -> Arrays.asList(conf.getTrimmedStrings("k"))),
        "ranges", attempt(() -> conf.getRange("k", "").toString()));
  }

  /** The value, or false if Hadoop throws. */
  private static Object attempt(Callable<Object> getter) {
    try {
      return getter.call();
    } catch (Exception e) {
      return false;
    }
  }
}
