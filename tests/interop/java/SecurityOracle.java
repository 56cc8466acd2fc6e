import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import javax.crypto.SecretKey;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.security.SecureShuffleUtils;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.mapreduce.security.token.JobTokenIdentifier;
import org.apache.hadoop.mapreduce.security.token.JobTokenSecretManager;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.util.KerberosName;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenIdentifier;

/** Hadoop's handling of token files, token identifiers, principal names and ACLs. */
public final class SecurityOracle extends Oracle {
  public SecurityOracle() {
    System.setProperty("java.security.krb5.realm", "EXAMPLE.COM");
    System.setProperty("java.security.krb5.kdc", "localhost");
  }

  @Override
  Object answer(JsonObject question) throws Exception {
    return switch (text(question, "op")) {
      case "credentials" -> credentials(question);
      case "identifier" -> identifier(question);
      case "name" -> shortName(question);
      case "acl" -> acl(question);
      default -> throw new AssertionError(question);
    };
  }

  private static Object credentials(JsonObject question) throws Exception {
    Credentials credentials = new Credentials();
    credentials.readTokenStorageStream(
        new DataInputStream(new ByteArrayInputStream(bytes(question.get("file")))));
    List<String> files = new ArrayList<>();
    for (Credentials.SerializedFormat format : Credentials.SerializedFormat.values()) {
      DataOutputBuffer out = new DataOutputBuffer();
      credentials.writeTokenStorageToStream(out, format);
      files.add(base64(Arrays.copyOf(out.getData(), out.getLength())));
    }
    JsonObject tokens = new JsonObject();
    for (var entry : credentials.getTokenMap().entrySet()) {
      tokens.addProperty(entry.getKey().toString(), entry.getValue().encodeToUrlString());
    }
    SecretKey key = JobTokenSecretManager.createSecretKey(TokenCache.getShuffleSecretKey(credentials));
    String hash = SecureShuffleUtils.hashFromString(text(question, "message"), key);
    return Map.of("files", files, "tokens", tokens, "hash", hash);
  }

  private static Object identifier(JsonObject question) throws Exception {
    TokenIdentifier identifier;
    if (question.has("job")) {
      identifier = new JobTokenIdentifier(new Text(text(question, "job")));
    } else {
      AbstractDelegationTokenIdentifier delegation =
          Class.forName(text(question, "class"))
              .asSubclass(AbstractDelegationTokenIdentifier.class)
              .getConstructor(Text.class, Text.class, Text.class)
              .newInstance(
                  new Text(text(question, "owner")),
                  new Text(text(question, "renewer")),
                  new Text(text(question, "real_user")));
      delegation.setIssueDate(question.get("issue_date").getAsLong());
      delegation.setMaxDate(question.get("max_date").getAsLong());
      delegation.setSequenceNumber(question.get("sequence_number").getAsInt());
      delegation.setMasterKeyId(question.get("master_key_id").getAsInt());
      identifier = delegation;
    }
    Token<?> token = new Token<>(identifier.getBytes(), new byte[1], identifier.getKind(), new Text());
    return Map.of("token", token.encodeToUrlString(), "tracking_id", identifier.getTrackingId());
  }

  private static Object shortName(JsonObject question) throws Exception {
    KerberosName.setRuleMechanism(text(question, "mechanism"));
    KerberosName.setRules(text(question, "rules"));
    return new KerberosName(text(question, "name")).getShortName();
  }

  private static Object acl(JsonObject question) {
    AccessControlList acl = new AccessControlList(text(question, "acl"));
    UserGroupInformation real = UserGroupInformation.createUserForTesting("b", new String[0]);
    List<Boolean> allowed = new ArrayList<>();
    for (JsonElement group : question.getAsJsonArray("groups")) {
      String[] groups = {group.getAsString()};
      allowed.add(acl.isUserAllowed(UserGroupInformation.createProxyUserForTesting("a", real, groups)));
    }
    return Map.of(
        "users", new TreeSet<>(acl.getUsers()),
        "groups", new TreeSet<>(acl.getGroups()),
        "allowed", allowed);
  }

  private static String text(JsonObject question, String key) {
    return question.get(key).getAsString();
  }
}
