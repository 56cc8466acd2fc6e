import com.google.gson.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.util.Map;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;

/** Reads two Writables; gives the first one's bytes, hash and text, and how the two compare. */
public final class WritableOracle extends Oracle {
  @Override
  @SuppressWarnings("rawtypes")
  Object answer(JsonObject question) throws Exception {
    Class<? extends WritableComparable> type =
        Class.forName(question.get("class").getAsString()).asSubclass(WritableComparable.class);
    WritableComparator comparator = WritableComparator.get(type);
    byte[] first = bytes(question.get("first"));
    byte[] second = bytes(question.get("second"));
    DataInputBuffer input = new DataInputBuffer();
    input.reset(first, first.length);
    WritableComparable value = comparator.newKey();
    value.readFields(input);
    ByteArrayOutputStream written = new ByteArrayOutputStream();
    value.write(new DataOutputStream(written));
    return Map.of(
        "bytes", base64(written.toByteArray()),
        "hash", value.hashCode(),
        "text", value.toString(),
        "order", Integer.signum(comparator.compare(first, 0, first.length, second, 0, second.length)));
  }
}
