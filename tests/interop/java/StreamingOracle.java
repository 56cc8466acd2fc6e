import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;

/** Runs one job with Hadoop's Streaming tool, and answers with its exit status. */
public final class StreamingOracle extends Oracle {
  @Override
  Object answer(JsonObject question) throws Exception {
    Configuration conf = new Configuration();
    conf.set("hadoop.tmp.dir", question.get("scratch").getAsString());
    conf.set("mapreduce.jobtracker.staging.root.dir", "${hadoop.tmp.dir}/staging");
    conf.setInt("mapreduce.client.progressmonitor.pollinterval", 5);
    conf.setInt("mapreduce.task.io.sort.mb", 1);
    var args = new java.util.ArrayList<String>();
    for (JsonElement arg : question.getAsJsonArray("args")) {
      args.add(arg.getAsString());
    }
    return ToolRunner.run(conf, new StreamJob(), args.toArray(String[]::new));
  }
}
