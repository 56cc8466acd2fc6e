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

/** Hadoop's word count or sort. Usage: {@code HadoopJob [-Dk=v...] wordcount|sort INPUT OUTPUT}. */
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
    FileInputFormat.setInputPaths(job, args[1]);
    FileOutputFormat.setOutputPath(job, new Path(args[2]));
    job.setOutputKeyClass(Text.class);
    if (args[0].equals("wordcount")) {
      wordCount(job);
    } else {
      sort(job);
    }
    System.exit(job.waitForCompletion(false) ? 0 : 1);
  }

  private static void wordCount(Job job) {
    job.setMapperClass(TokenCounterMapper.class);
    job.setCombinerClass(IntSumReducer.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputValueClass(IntWritable.class);
  }

  /** A reducer for each core, over sampled key ranges. */
  private static void sort(Job job) throws Exception {
    Configuration conf = job.getConfiguration();
    job.setInputFormatClass(KeyValueTextInputFormat.class);
    job.setMapperClass(KeyMapper.class);
    job.setOutputValueClass(NullWritable.class);
    job.setNumReduceTasks(conf.getInt("mapreduce.local.reduce.tasks.maximum", 1));
    job.setPartitionerClass(TotalOrderPartitioner.class);
    TotalOrderPartitioner.setPartitionFile(conf, new Path(conf.get("hadoop.tmp.dir"), "ranges"));
    InputSampler.writePartitionFile(job, new InputSampler.SplitSampler<Text, Text>(1000));
  }
}
