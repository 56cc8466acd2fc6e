import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Answers a test's cases with Hadoop. Usage: {@code Oracle SUBCLASS CASES_FILE ANSWERS_FILE}. */
public abstract class Oracle {
  /** Hadoop's answer to one case: anything Gson can write, such as maps, lists and strings. */
  abstract Object answer(JsonObject question) throws Exception;

  static byte[] bytes(JsonElement base64) {
    return Base64.getDecoder().decode(base64.getAsString());
  }

  static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  public static void main(String[] args) throws Exception {
    Oracle oracle = (Oracle) Class.forName(args[0]).getDeclaredConstructor().newInstance();
    JsonElement questions = JsonParser.parseString(Files.readString(Path.of(args[1])));
    List<Object> answers = new ArrayList<>();
    for (JsonElement question : questions.getAsJsonArray()) {
      try {
        answers.add(oracle.answer(question.getAsJsonObject()));
      } catch (Exception e) {
        answers.add(Map.of("error", e.getClass().getName(), "message", "" + e.getMessage()));
      }
    }
    Files.writeString(Path.of(args[2]), new GsonBuilder().serializeNulls().create().toJson(answers));
    // Hadoop leaves threads running.
    System.exit(0);
  }
}
