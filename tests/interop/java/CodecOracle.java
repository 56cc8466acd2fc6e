import com.google.gson.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.compress.SplittableCompressionCodec.READ_MODE;

/** Hadoop's compression codecs. */
public final class CodecOracle extends Oracle {
  private final Configuration conf = new Configuration();
  private final CompressionCodecFactory factory = new CompressionCodecFactory(conf);

  @Override
  Object answer(JsonObject question) throws IOException {
    return switch (question.get("op").getAsString()) {
      case "for_path" -> {
        CompressionCodec codec = factory.getCodec(new Path(question.get("path").getAsString()));
        yield codec == null ? null : codec.getDefaultExtension();
      }
      case "compress" -> compress(question);
      case "decompress" -> {
        InputStream in = new ByteArrayInputStream(bytes(question.get("data")));
        yield base64(codec(question, 256 << 10).createInputStream(in).readAllBytes());
      }
      case "first_block" -> firstBlock(question);
      default -> throw new IllegalArgumentException("unknown op");
    };
  }

  private CompressionCodec codec(JsonObject question, int bufferSize) {
    conf.setInt("io.compression.codec.snappy.buffersize", bufferSize);
    conf.setInt("io.compression.codec.lz4.buffersize", bufferSize);
    return factory.getCodecByClassName(question.get("class").getAsString());
  }

  /** The sizes of the writes and of the buffer decide how Snappy and LZ4 data is cut up. */
  private String compress(JsonObject question) throws IOException {
    byte[] data = bytes(question.get("data"));
    int step = question.get("write_size").getAsInt();
    CompressionCodec codec = codec(question, question.get("buffer_size").getAsInt());
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (OutputStream out = codec.createOutputStream(compressed, codec.createCompressor())) {
      for (int at = 0; at < data.length; at += step) {
        out.write(data, at, Math.min(step, data.length - at));
      }
    }
    return base64(compressed.toByteArray());
  }

  /** The position of the first bzip2 block from an offset, and its first bytes; null if none. */
  private List<Object> firstBlock(JsonObject question) throws IOException {
    Path path = new Path(question.get("path").getAsString());
    BZip2Codec codec = (BZip2Codec) factory.getCodec(path);
    long offset = question.get("offset").getAsLong();
    try (FSDataInputStream file = FileSystem.getLocal(conf).getRaw().open(path);
        var in = codec.createInputStream(file, null, offset, Long.MAX_VALUE, READ_MODE.BYBLOCK)) {
      long position = in.getPos();
      byte[] head = in.readNBytes(question.get("length").getAsInt());
      return head.length == 0 ? null : List.of(position, base64(head));
    }
  }
}
