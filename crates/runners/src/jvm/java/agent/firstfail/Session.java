package firstfail;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;

/** What firstfail and the build tell this JVM. */
final class Session {
  /** The Gradle task, or else the Maven module's folder. */
  static String task;
  /** The command itself stops at the first failure, by killing its JVMs. */
  static boolean failsFast;
  static Sources sources;

  private static File folder;
  private static File partialMark;
  private static Map<?, ?> settings;
  private static Link link;
  private static boolean hasGreeted;
  private static Map<?, ?> request;
  private static volatile boolean hasGivenUp;

  private Session() {}

  /** A JVM that a test starts with its own options, after firstfail has gone, runs as usual. */
  static void open(File scratch) {
    folder = scratch;
    try {
      settings = (Map<?, ?>) Json.read(read("session.json"));
    } catch (IOException gone) {
      hasGivenUp = true;
      return;
    }
    sources = new Sources(new File((String) settings.get("root")), (List<?>) setting("sources"));
    task = takeProperty("firstfail.task", sources.relative(new File("").getAbsoluteFile()));
    failsFast = Boolean.parseBoolean(takeProperty("firstfail.failsFast", null));
    String mark = takeProperty("firstfail.partialMark", null);
    partialMark = mark == null ? null : new File(mark);
  }

  private static String takeProperty(String name, String otherwise) {
    String value = System.clearProperty(name);
    return value == null ? otherwise : value;
  }

  private static String read(String name) throws IOException {
    return new String(Files.readAllBytes(new File(folder, name).toPath()), UTF_8);
  }

  static Object setting(String name) {
    return settings.get(name);
  }

  /** Connects late, so that the build has set the system properties that networking reads once. */
  static synchronized Link link() {
    try {
      link = link == null ? new Link(read("socket")) : link;
    } catch (IOException trouble) {
      hasGivenUp = true;
      throw new UncheckedIOException(trouble);
    }
    return link;
  }

  /** How to record, or null. The first call has to come before any of the project is loaded. */
  static synchronized Map<?, ?> greet() {
    if (!hasGreeted) {
      hasGreeted = true;
      String description = System.getProperty("java.version") + " " + setting("configuration");
      Object hello = Json.object("description", description, "alters_code", true);
      request = (Map<?, ?>) link().ask("hello", hello);
    }
    return request;
  }

  /** Keeps Gradle from taking this run of its task for a whole one. */
  static void markPartial() {
    try {
      if (partialMark != null) {
        Files.write(partialMark.toPath(), new byte[0]);
        partialMark = null;
      }
    } catch (IOException trouble) {
      throw new UncheckedIOException(trouble);
    }
  }

  static boolean hasGivenUp() {
    return hasGivenUp;
  }

  /** From now on, everything runs as it would without us. */
  static void giveUp(String reason) {
    if (!hasGivenUp) {
      hasGivenUp = true;
      warnOfOwnOrder(reason);
      Batch.withdrawAll();
    }
  }

  static void warnOfOwnOrder(String reason) {
    warn(reason + ", so those tests all ran in their own order");
  }

  static void warn(String trouble) {
    link().send("unsupported", trouble);
  }
}
