import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.partition.InputSampler;
import org.apache.hadoop.mapreduce.lib.partition.TotalOrderPartitioner;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.util.GenericOptionsParser;

/** The jobs that Hadoop's examples lack. Usage: {@code HadoopJob [-Dk=v...] JOB INPUT... OUTPUT}. */
public final class HadoopJob {
  /** The lines have no tab, so each is all key. */
  public static final class KeyMapper extends Mapper<Text, Text, Text, NullWritable> {
    @Override
    protected void map(Text line, Text empty, Context context)
        throws IOException, InterruptedException {
      context.write(line, NullWritable.get());
    }
  }

  public static void main(String[] commandLine) throws Exception {
    Configuration conf = new Configuration();
    String[] args = new GenericOptionsParser(conf, commandLine).getRemainingArgs();
    Job job = Job.getInstance(conf);
    for (int i = 1; i < args.length - 1; i++) {
      FileInputFormat.addInputPaths(job, args[i]);
    }
    FileOutputFormat.setOutputPath(job, new Path(args[args.length - 1]));
    job.setOutputKeyClass(Text.class);
    switch (args[0]) {
      case "wordcount" -> wordCount(job);
      case "sort" -> sort(job);
      case "join" -> HadoopJoin.configure(job);
      default -> HadoopIndex.configure(job);
    }
    System.exit(job.waitForCompletion(false) ? 0 : 1);
  }

  private static void wordCount(Job job) {
    job.setMapperClass(TokenCounterMapper.class);
    job.setCombinerClass(IntSumReducer.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputValueClass(IntWritable.class);
  }

  /** Reducers take sampled key ranges. */
  private static void sort(Job job) throws Exception {
    Configuration conf = job.getConfiguration();
    job.setInputFormatClass(KeyValueTextInputFormat.class);
    job.setMapperClass(KeyMapper.class);
    job.setOutputValueClass(NullWritable.class);
    if (job.getNumReduceTasks() == 1) {
      return;
    }
    job.setPartitionerClass(TotalOrderPartitioner.class);
    TotalOrderPartitioner.setPartitionFile(conf, new Path(conf.get("hadoop.tmp.dir"), "ranges"));
    InputSampler.writePartitionFile(job, new InputSampler.SplitSampler<Text, Text>(10_000));
  }
}
