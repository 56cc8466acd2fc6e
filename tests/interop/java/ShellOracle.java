import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.ToolRunner;

/** Runs one {@code hadoop fs} command in a directory, and reports its output and exit status. */
public final class ShellOracle extends Oracle {
  private final Configuration defaults = new Configuration();

  @Override
  Object answer(JsonObject question) throws Exception {
    List<String> args = new ArrayList<>();
    for (JsonElement arg : question.getAsJsonArray("args")) {
      args.add(arg.getAsString());
    }
    String directory = question.get("directory").getAsString();
    System.setProperty("user.home", directory + "/home");
    FileSystem.getLocal(defaults).setWorkingDirectory(new Path("file:" + directory));

    PrintStream realOut = System.out;
    PrintStream realErr = System.err;
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    System.setIn(new ByteArrayInputStream(bytes(question.get("stdin"))));
    System.setOut(new PrintStream(out, true, StandardCharsets.UTF_8));
    System.setErr(new PrintStream(err, true, StandardCharsets.UTF_8));
    try {
      FsShell shell = new FsShell(new Configuration(defaults));
      int status = ToolRunner.run(shell, args.toArray(new String[0]));
      return Map.of(
          "status", status & 0xFF,
          "stdout", base64(out.toByteArray()),
          "stderr", err.toString(StandardCharsets.UTF_8));
    } finally {
      System.setOut(realOut);
      System.setErr(realErr);
    }
  }
}
