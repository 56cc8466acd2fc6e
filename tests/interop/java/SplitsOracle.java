import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.split.JobSplit.TaskSplitMetaInfo;
import org.apache.hadoop.mapreduce.split.JobSplitWriter;
import org.apache.hadoop.mapreduce.split.SplitMetaInfoReader;
import org.apache.hadoop.mapreduce.task.JobContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** Plans a case into the directory "theirs", and reads back the split files in "ours". */
public class SplitsOracle extends Oracle {
  private final JobConf defaults = new JobConf();
  private final FileSystem local =
      new RawLocalFileSystem() {
        {
          statistics = new Statistics("file");
        }

        @Override
        public void setPermission(Path path, FsPermission permission) {
          // Without its native library, Hadoop would start a process for each file.
        }
      };

  @Override
  Object answer(JsonObject question) throws Exception {
    defaults.size(); // Loads the resources once, for every copy.
    JobConf conf = new JobConf(defaults);
    local.setConf(conf);
    TreeFileSystem.plant(question.getAsJsonArray("tree"), conf);
    for (var setting : question.getAsJsonObject("conf").entrySet()) {
      conf.set(setting.getKey(), setting.getValue().getAsString());
    }
    Path directory = new Path("file://" + question.get("directory").getAsString());
    Class<?> format = Class.forName(question.get("format").getAsString());
    write(ReflectionUtils.newInstance(format, conf), new Path(directory, "theirs"), conf);
    return read(new Path(directory, "ours"), conf);
  }

  private void write(Object format, Path directory, JobConf conf) throws Exception {
    if (format instanceof org.apache.hadoop.mapred.InputFormat<?, ?> old) {
      var splits = old.getSplits(conf, conf.getNumMapTasks());
      Arrays.sort(splits, Comparator.comparingLong(split -> -length((InputSplit) split)));
      JobSplitWriter.createSplitFiles(directory, conf, local, splits);
    } else {
      var splits = ((InputFormat<?, ?>) format).getSplits(new JobContextImpl(conf, new JobID()));
      splits.sort(Comparator.comparingLong(split -> -length(split)));
      JobSplitWriter.createSplitFiles(directory, conf, local, splits);
    }
  }

  private List<Object> read(Path directory, Configuration conf) throws Exception {
    List<Object> splits = new ArrayList<>();
    try (FSDataInputStream in = local.open(new Path(directory, "job.split"))) {
      for (TaskSplitMetaInfo info :
          SplitMetaInfoReader.readSplitMetaInfo(new JobID(), local, conf, directory)) {
        in.seek(info.getStartOffset());
        Object split = ReflectionUtils.newInstance(Class.forName(Text.readString(in)), conf);
        ((Writable) split).readFields(in);
        splits.add(
            Map.of(
                "text", text(split),
                "length", info.getInputDataLength(),
                "hosts", info.getLocations()));
      }
    }
    return splits;
  }

  private static String text(Object split) {
    if (!(split instanceof CombineFileSplit combined)) {
      return split.toString();
    }
    List<String> parts = new ArrayList<>();
    for (int i = 0; i < combined.getNumPaths(); i++) {
      parts.add(combined.getPath(i) + ":" + combined.getOffset(i) + "+" + combined.getLength(i));
    }
    return String.join(",", parts);
  }

  private static long length(InputSplit split) {
    try {
      return split.getLength();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
