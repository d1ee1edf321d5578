package firstfail;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;

/** A class with probes, and the source lines that each stands for. */
final class ProbedClass {
  final String path;

  private final String name;
  private final byte[] bytes;
  private final Prober prober;
  private volatile boolean[] probes = {};
  /** By probe; worked out only if a recorded test ran the class. */
  private int[][] lines;

  ProbedClass(String name, String path, byte[] bytes, Prober prober) {
    this.name = name.substring(name.lastIndexOf('/') + 1).replace('$', '.');
    this.path = path;
    this.bytes = bytes;
    this.prober = prober;
  }

  synchronized boolean[] probes(int count) {
    probes = probes.length == count ? probes : new boolean[count];
    return probes;
  }

  /** Clears the probes, and returns those that were hit, or null. */
  BitSet takeHits() {
    boolean[] current = probes;
    BitSet hits = null;
    for (int probe = 0; probe < current.length; probe++) {
      if (current[probe]) {
        current[probe] = false;
        hits = hits == null ? new BitSet(current.length) : hits;
        hits.set(probe);
      }
    }
    return hits;
  }

  void addLines(BitSet hits, BitSet into) {
    if (lines == null) {
      outline();
    }
    for (int probe = hits.nextSetBit(0); probe >= 0; probe = hits.nextSetBit(probe + 1)) {
      for (int line : lines[probe]) {
        into.set(line);
      }
    }
  }

  /**
   * Sends the class's functions. A function starts at its header, which a class file does not tell.
   * What has no header, such as a field's initializer, is top-level code.
   */
  private void outline() {
    String[] text = read();
    List<Object> functions = new ArrayList<>();
    lines = new int[probes.length][0];
    for (Prober.Code code : prober.explain(bytes)) {
      String owner = code.name.replaceFirst("^lambda\\$", "").replaceFirst("(?<=.)\\$.*", "");
      boolean isLambda = code.name.contains("lambda");
      owner = "<init>".equals(owner) ? name.substring(name.lastIndexOf('.') + 1) : owner;
      int header = code.isSynthetic || isLambda ? 0 : header(text, code.firstLine, owner);
      boolean isInMethod = isLambda && !"static".equals(owner) && !"new".equals(owner);
      // Kotlin numbers inlined code past the end of the file.
      BitSet own = code.lines.get(0, text.length + 1);
      BitSet topLevel = own.get(0, isInMethod ? 0 : header == 0 ? own.length() : header);
      own.andNot(topLevel);
      own.set(header, header > 0);
      functions.add(Arrays.asList("", topLevel));
      functions.add(Arrays.asList(name + "." + owner, own));
      code.probes.forEach(
          (probe, reached) -> {
            reached.set(header, header > 0);
            lines[probe] = reached.get(0, text.length + 1).stream().toArray();
          });
    }
    Session.link().send("outline", Json.object("path", path, "functions", functions));
  }

  private String[] read() {
    try {
      return new String(Files.readAllBytes(Session.sources.file(path).toPath()), UTF_8).split("\n");
    } catch (IOException gone) {
      return new String[0];
    }
  }

  /** The line that declares a method whose code starts at the line given, or 0. */
  private static int header(String[] text, int first, String method) {
    if (first < 1 || first > text.length) {
      return 0;
    }
    String others = "(?<!new |class |record |return |[\\w.$(@])";
    Pattern declaration = Pattern.compile(others + Pattern.quote(method) + "`?\\s*\\(");
    for (int line = first - 1; line >= 1; line--) {
      String code = text[line - 1].trim();
      boolean isComment = code.startsWith("/") || code.startsWith("*");
      if (!code.isEmpty() && !isComment && indent(text[line - 1]) < indent(text[first - 1])) {
        if (code.endsWith("}") || code.endsWith(";")) {
          break;
        } else if (declaration.matcher(code).find()) {
          return line;
        }
      }
    }
    String own = text[first - 1].trim();
    return declaration.matcher(own).find() && !own.endsWith(";") ? first : 0;
  }

  private static int indent(String line) {
    return line.indexOf(line.trim());
  }
}
