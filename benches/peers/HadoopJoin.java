import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;

/** A reduce-side join of the files {@code users} and {@code orders}, by a tag on each value. */
final class HadoopJoin {
  static void configure(Job job) {
    job.setInputFormatClass(KeyValueTextInputFormat.class);
    job.setMapperClass(Tagger.class);
    job.setReducerClass(Joiner.class);
    job.setOutputValueClass(Text.class);
  }

  public static final class Tagger extends Mapper<Text, Text, Text, Text> {
    private final Text tagged = new Text();
    private String tag;

    @Override
    protected void setup(Context context) {
      tag = ((FileSplit) context.getInputSplit()).getPath().getName().substring(0, 1);
    }

    @Override
    protected void map(Text key, Text value, Context context)
        throws IOException, InterruptedException {
      tagged.set(tag);
      tagged.append(value.getBytes(), 0, value.getLength());
      context.write(key, tagged);
    }
  }

  public static final class Joiner extends Reducer<Text, Text, Text, Text> {
    private final Text row = new Text();

    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      List<String> users = new ArrayList<>();
      List<String> orders = new ArrayList<>();
      for (Text value : values) {
        (value.getBytes()[0] == 'u' ? users : orders).add(value.toString().substring(1));
      }
      Collections.sort(orders);
      for (String order : orders) {
        for (String user : users) {
          row.set("[" + user + "," + order + "]");
          context.write(key, row);
        }
      }
    }
  }
}
