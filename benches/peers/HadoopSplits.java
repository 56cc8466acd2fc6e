import java.util.Arrays;
import java.util.Comparator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.split.JobSplitWriter;

/**
 * Plans splits and writes both split files, as job submission does, and prints the seconds that
 * takes in a warm JVM. Usage: {@code HadoopSplits THREADS INPUT OUTPUT_DIR}.
 */
public final class HadoopSplits {
  private static final int ROUNDS = 6;

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    conf.setClass("fs.file.impl", FastLocalFileSystem.Raw.class, FileSystem.class);
    conf.setInt("io.file.buffer.size", 128 << 10);
    Job job = Job.getInstance(conf);
    FileInputFormat.setInputPaths(job, args[1]);

    long best = Long.MAX_VALUE;
    for (int round = 0; round < ROUNDS; round++) {
      best = Math.min(best, plan(job, Integer.parseInt(args[0]), new Path(args[2])));
    }
    // Several threads list in no fixed order, so the files that are compared come from one.
    best = Math.min(best, plan(job, 1, new Path(args[2])));
    System.out.println(best / 1e9);
  }

  /** Returns the nanoseconds taken. */
  private static long plan(Job job, int threads, Path output) throws Exception {
    Configuration conf = job.getConfiguration();
    conf.setInt(FileInputFormat.LIST_STATUS_NUM_THREADS, threads);
    FileSystem fs = output.getFileSystem(conf);
    fs.delete(output, true);
    System.gc();

    long start = System.nanoTime();
    InputSplit[] splits = new TextInputFormat().getSplits(job).toArray(new InputSplit[0]);
    Arrays.sort(splits, Comparator.comparingLong(split -> -((FileSplit) split).getLength()));
    JobSplitWriter.createSplitFiles(output, conf, fs, splits);
    return System.nanoTime() - start;
  }
}
