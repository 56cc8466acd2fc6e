import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** Reads, writes and commits with Hadoop's formats. Keys and values travel as their Writables' bytes. */
public final class FormatsOracle extends Oracle {
  private final Configuration defaults = new Configuration();

  public FormatsOracle() {
    // Leaves no checksum files among the outputs.
    defaults.setClass("fs.file.impl", RawLocalFileSystem.class, FileSystem.class);
  }

  @Override
  Object answer(JsonObject question) throws Exception {
    Configuration conf = new Configuration(defaults);
    question.getAsJsonObject("conf").entrySet().forEach(e -> conf.set(e.getKey(), e.getValue().getAsString()));
    TaskAttemptContext task = new TaskAttemptContextImpl(conf, TaskAttemptID.forName("attempt_1_0001_r_000000_0"));
    switch (question.get("op").getAsString()) {
      case "read":
        return read(task, question);
      case "decompress":
        Path path = new Path(question.get("path").getAsString());
        try (InputStream file = path.getFileSystem(conf).open(path)) {
          return base64(new CompressionCodecFactory(conf).getCodec(path).createInputStream(file).readAllBytes());
        }
      case "write":
        write(task, question.getAsJsonArray("records"));
        return true;
      case "commit":
        new FileOutputCommitter(FileOutputFormat.getOutputPath(task), task).commitJob(task);
        return true;
      default:
        throw new IllegalArgumentException(question.toString());
    }
  }

  /** Reads the given splits of a file or, if there are none, those that Hadoop plans. */
  private static Object read(TaskAttemptContext task, JsonObject question) throws Exception {
    InputFormat<?, ?> format = ReflectionUtils.newInstance(task.getInputFormatClass(), task.getConfiguration());
    List<InputSplit> splits = new ArrayList<>();
    if (question.get("splits").isJsonNull()) {
      splits = format.getSplits(task);
    } else {
      Path path = new Path(question.get("path").getAsString());
      for (JsonElement split : question.getAsJsonArray("splits")) {
        JsonArray range = split.getAsJsonArray();
        splits.add(new FileSplit(path, range.get(0).getAsLong(), range.get(1).getAsLong(), null));
      }
    }
    List<Object> answer = new ArrayList<>();
    for (InputSplit split : splits) {
      List<Object> records = new ArrayList<>();
      try (RecordReader<?, ?> reader = format.createRecordReader(split, task)) {
        reader.initialize(split, task);
        while (reader.nextKeyValue()) {
          records.add(List.of(written(reader.getCurrentKey()), written(reader.getCurrentValue())));
        }
      }
      answer.add(Map.of("split", List.of(((FileSplit) split).getStart(), split.getLength()), "records", records));
    }
    return answer;
  }

  /** Writes and commits the first reducer's part file. */
  @SuppressWarnings("unchecked")
  private static void write(TaskAttemptContext task, JsonArray records) throws Exception {
    OutputFormat<Object, Object> format =
        (OutputFormat<Object, Object>) ReflectionUtils.newInstance(task.getOutputFormatClass(), task.getConfiguration());
    RecordWriter<Object, Object> writer = format.getRecordWriter(task);
    for (JsonElement record : records) {
      JsonArray pair = record.getAsJsonArray();
      writer.write(parsed(task.getOutputKeyClass(), pair.get(0)), parsed(task.getOutputValueClass(), pair.get(1)));
    }
    writer.close(task);
    format.getOutputCommitter(task).commitTask(task);
  }

  private static String written(Object writable) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    ((Writable) writable).write(new DataOutputStream(bytes));
    return base64(bytes.toByteArray());
  }

  private static Writable parsed(Class<?> type, JsonElement base64) throws Exception {
    Writable writable = (Writable) ReflectionUtils.newInstance(type, null);
    byte[] bytes = bytes(base64);
    DataInputBuffer input = new DataInputBuffer();
    input.reset(bytes, bytes.length);
    writable.readFields(input);
    return writable;
  }
}
