import java.io.IOException;
import java.util.StringTokenizer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;

/** For each word, the numbers of the documents that have it, ascending and each once. */
final class HadoopIndex {
  static void configure(Job job) {
    job.setInputFormatClass(KeyValueTextInputFormat.class);
    job.setMapperClass(Postings.class);
    job.setMapOutputValueClass(IntWritable.class);
    job.setReducerClass(Lists.class);
  }

  public static final class Postings extends Mapper<Text, Text, Text, IntWritable> {
    private final Text word = new Text();
    private final IntWritable document = new IntWritable();

    @Override
    protected void map(Text number, Text text, Context context)
        throws IOException, InterruptedException {
      document.set(Integer.parseInt(number.toString()));
      for (StringTokenizer words = new StringTokenizer(text.toString()); words.hasMoreTokens(); ) {
        word.set(words.nextToken());
        context.write(word, document);
      }
    }
  }

  public static final class Lists extends Reducer<Text, IntWritable, Text, Text> {
    @Override
    protected void reduce(Text word, Iterable<IntWritable> documents, Context context)
        throws IOException, InterruptedException {
      IntStream.Builder numbers = IntStream.builder();
      documents.forEach(document -> numbers.add(document.get()));
      var names = numbers.build().sorted().distinct().mapToObj(Integer::toString);
      context.write(word, new Text(names.collect(Collectors.joining(","))));
    }
  }
}
