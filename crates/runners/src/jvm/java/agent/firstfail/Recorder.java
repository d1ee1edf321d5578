package firstfail;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Each test's coverage. The probes are ours alone, so that clearing them between tests takes
 * nothing from the project's own JaCoCo.
 */
public final class Recorder {
  /** A framework keeps what one class sets up for others, so any test may depend on set-up. */
  static volatile boolean isSetUpShared;

  private static final List<ProbedClass> CLASSES = new CopyOnWriteArrayList<>();
  /** What ran outside all tests, and has yet to be reported. */
  private static final Scope LOAD_TIME = new Scope(null, "");
  private static Prober prober;
  /** Some of the project's code runs without probes. */
  private static volatile boolean isBlind;

  private Recorder() {}

  /** Called by a class with probes, before its first line runs. */
  public static boolean[] probes(int number, int count) {
    return CLASSES.get(number).probes(count);
  }

  /** Called at the start of each method, since JaCoCo puts a probe before a line with a call. */
  public static void enter() {
    // The probe does the work.
  }

  /** Null for a class that is to stay as it is. */
  static byte[] instrument(ClassLoader loader, String name, ProtectionDomain domain, byte[] bytes) {
    CodeSource source = domain == null ? null : domain.getCodeSource();
    boolean isGenerated = source == null || source.getLocation() == null || name.contains("$$");
    if (isGenerated || Session.hasGivenUp()) {
      return null;
    }
    String origin = Session.sources.origin(domain);
    if (origin == null && Session.sources.candidates(name, null, null).isEmpty()) {
      return null;
    }
    Map<?, ?> request = Session.greet();
    if (request == null || Session.setting("jacoco") == null) {
      return null;
    }
    try {
      String file = prober().sourceFile(bytes);
      String path = Sources.nearest(Session.sources.candidates(name, file, origin), origin);
      if (file == null || path == null || ((List<?>) request.get("leave_alone")).contains(path)) {
        return null;
      }
      // PowerMock's loader, for one, would make itself another copy of this class.
      if (Class.forName(Recorder.class.getName(), false, loader) != Recorder.class) {
        isBlind = true;
        return null;
      }
      return withProbes(new ProbedClass(name, path, bytes, prober), bytes);
    } catch (IOException | ReflectiveOperationException | RuntimeException trouble) {
      isBlind = true;
      Session.warn("JaCoCo cannot follow " + name.replace('/', '.') + ": " + trouble);
      return null;
    }
  }

  private static byte[] withProbes(ProbedClass probed, byte[] bytes) {
    int number;
    synchronized (CLASSES) {
      number = CLASSES.size();
      CLASSES.add(probed);
    }
    try {
      return prober.instrument(bytes, number);
    } catch (UncheckedIOException | IndexOutOfBoundsException tooLarge) {
      // Nothing is then known of its lines, so a change to them counts for every test.
      return null;
    }
  }

  private static synchronized Prober prober() throws IOException, ReflectiveOperationException {
    if (prober == null) {
      List<URL> jars = new ArrayList<>();
      for (Object jar : (List<?>) Session.setting("jacoco")) {
        jars.add(new File((String) jar).toURI().toURL());
      }
      Class<?> type = new JacocoLoader(jars).loadClass("firstfail.jacoco.JacocoProber");
      prober = (Prober) type.getConstructor().newInstance();
    }
    return prober;
  }

  /** Hands the probes hit since the last call to the innermost of the running scopes. */
  static void credit(List<Scope> running) {
    for (ProbedClass type : CLASSES) {
      BitSet hits = type.takeHits();
      if (hits != null) {
        boolean isShared = running.isEmpty();
        for (Scope scope : running) {
          if (scope.runningInside == 0) {
            add(scope, type, hits);
            isShared |= isSetUpShared && !scope.isTest();
          }
        }
        if (isShared) {
          add(LOAD_TIME, type, hits);
        }
      }
    }
  }

  private static void add(Scope scope, ProbedClass type, BitSet hits) {
    scope.hits.computeIfAbsent(type, unused -> new BitSet()).or(hits);
  }

  /** Sends the footprints of an outermost scope's tests, each with its classes' set-up. */
  static void report(Scope outermost) {
    if (CLASSES.isEmpty()) {
      return;
    }
    for (Scope test : outermost.tests) {
      if (test.isRecorded && test.status != null) {
        Session.link().send("covered", Arrays.asList(test.index, footprint(test)));
      }
    }
    outermost.tests.forEach(test -> test.hits.clear());
    outermost.hits.clear();
    if (!LOAD_TIME.hits.isEmpty()) {
      Session.link().send("load_time", footprint(LOAD_TIME));
      LOAD_TIME.hits.clear();
    }
  }

  private static Object footprint(Scope test) {
    Map<String, BitSet> lines = new HashMap<>();
    boolean isOpaque = isBlind;
    for (Scope scope = test; scope != null; scope = scope.parent) {
      isOpaque |= scope.isOpaque;
      scope.hits.forEach(
          (type, hits) ->
              type.addLines(hits, lines.computeIfAbsent(type.path, unused -> new BitSet())));
    }
    return Json.object("lines", lines, "reads", new ArrayList<>(), "opaque", isOpaque);
  }

  /** Keeps our JaCoCo apart from the project's, which passes over classes that have no location. */
  private static final class JacocoLoader extends URLClassLoader {
    JacocoLoader(List<URL> jars) {
      super(jars.toArray(new URL[0]), null);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      URL place = findResource(name.replace('.', '/') + ".class");
      if (place == null) {
        throw new ClassNotFoundException(name);
      }
      try {
        URLConnection connection = place.openConnection();
        byte[] bytes = new byte[connection.getContentLength()];
        try (DataInputStream in = new DataInputStream(connection.getInputStream())) {
          in.readFully(bytes);
        }
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException trouble) {
        throw new ClassNotFoundException(name, trouble);
      }
    }
  }
}
