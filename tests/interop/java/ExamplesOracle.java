import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.examples.Grep;
import org.apache.hadoop.examples.Join;
import org.apache.hadoop.examples.SecondarySort;
import org.apache.hadoop.examples.WordCount;
import org.apache.hadoop.examples.terasort.TeraGen;
import org.apache.hadoop.examples.terasort.TeraSort;
import org.apache.hadoop.examples.terasort.TeraValidate;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.GenericOptionsParser;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.util.ToolRunner;

/** Runs one of Hadoop's example jobs in a directory, and answers with its exit status. */
public final class ExamplesOracle extends Oracle {
  @Override
  Object answer(JsonObject question) throws Exception {
    String directory = question.get("directory").getAsString();
    Configuration conf = new Configuration();
    conf.set("hadoop.tmp.dir", directory + "/temp");
    conf.set("mapreduce.jobtracker.staging.root.dir", "${hadoop.tmp.dir}/staging");
    conf.setInt("mapreduce.client.progressmonitor.pollinterval", 5);
    conf.setInt("mapreduce.task.io.sort.mb", 1);
    FileSystem.getLocal(conf).setWorkingDirectory(new Path(directory));
    var words = new ArrayList<String>();
    for (JsonElement word : question.getAsJsonArray("words")) {
      words.add(word.getAsString());
    }
    String name = words.remove(0);
    String[] args = words.toArray(String[]::new);
    return switch (name) {
      case "grep" -> ToolRunner.run(conf, ReflectionUtils.newInstance(Grep.class, conf), args);
      case "join" -> ToolRunner.run(conf, new Join(), args);
      case "teragen" -> ToolRunner.run(conf, new TeraGen(), args);
      case "terasort" -> ToolRunner.run(conf, new TeraSort(), args);
      case "teravalidate" -> ToolRunner.run(conf, new TeraValidate(), args);
      default -> assemble(name, conf, args);
    };
  }

  /** The main methods of these examples end the process, so their classes are put together here. */
  private static int assemble(String name, Configuration conf, String[] args) throws Exception {
    String[] paths = new GenericOptionsParser(conf, args).getRemainingArgs();
    Job job = Job.getInstance(conf);
    FileInputFormat.addInputPath(job, new Path(paths[0]));
    FileOutputFormat.setOutputPath(job, new Path(paths[1]));
    switch (name) {
      case "wordcount" -> {
        job.setMapperClass(WordCount.TokenizerMapper.class);
        job.setCombinerClass(WordCount.IntSumReducer.class);
        job.setReducerClass(WordCount.IntSumReducer.class);
        job.setMapOutputKeyClass(Text.class);
        job.setMapOutputValueClass(IntWritable.class);
      }
      case "secondarysort" -> {
        job.setMapperClass(SecondarySort.MapClass.class);
        job.setPartitionerClass(SecondarySort.FirstPartitioner.class);
        job.setGroupingComparatorClass(SecondarySort.FirstGroupingComparator.class);
        job.setReducerClass(SecondarySort.Reduce.class);
        job.setMapOutputKeyClass(SecondarySort.IntPair.class);
        job.setMapOutputValueClass(IntWritable.class);
      }
      case "identity" -> {}
      default -> throw new IllegalArgumentException("no example is called " + name);
    }
    return job.waitForCompletion(true) ? 0 : 1;
  }
}
