package firstfail;

import java.io.File;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which of the project's files a class comes from. Paths start at the project's root. */
final class Sources {
  private final File root;
  private final Map<String, List<String>> byStem = new HashMap<>();

  Sources(File root, List<?> paths) {
    this.root = root;
    for (Object path : paths) {
      String stem = stem((String) path);
      byStem.putIfAbsent(stem, new ArrayList<>(1));
      byStem.get(stem).add((String) path);
    }
  }

  File file(String path) {
    return new File(root, path);
  }

  /** Null for a file outside the project. */
  String relative(File file) {
    if (!file.toPath().startsWith(root.toPath())) {
      return null;
    }
    return root.toPath().relativize(file.toPath()).toString().replace(File.separatorChar, '/');
  }

  /** The folder or jar that a class was loaded from, or null if that is outside the project. */
  String origin(ProtectionDomain domain) {
    CodeSource source = domain == null ? null : domain.getCodeSource();
    URL place = source == null ? null : source.getLocation();
    try {
      return place != null && "file".equals(place.getProtocol())
          ? relative(new File(place.toURI()))
          : null;
    } catch (URISyntaxException | IllegalArgumentException unescaped) {
      return relative(new File(place.getPath()));
    }
  }

  /**
   * The files that may hold a class, whose name has slashes. Without the name of its source file,
   * that of its outermost class stands in.
   */
  List<String> candidates(String type, String fileName, String origin) {
    String folder = type.substring(0, type.lastIndexOf('/') + 1);
    int inner = type.indexOf('$', folder.length() + 1);
    String outermost = type.substring(folder.length(), inner < 0 ? type.length() : inner);
    List<String> inPackage = new ArrayList<>();
    List<String> elsewhere = new ArrayList<>();
    String stem = fileName == null ? outermost : stem(fileName);
    for (String path : byStem.getOrDefault(stem, Collections.emptyList())) {
      if (("/" + path.substring(0, path.lastIndexOf('/') + 1)).endsWith("/" + folder)) {
        inPackage.add(path);
      } else if (origin != null && !path.endsWith(".java")) {
        // Kotlin and Scala need not keep a package in its folder.
        elsewhere.add(path);
      }
    }
    return inPackage.isEmpty() ? elsewhere : inPackage;
  }

  /** The candidate of the class's own module, or null if there are none. */
  static String nearest(List<String> candidates, String origin) {
    String best = null;
    for (String path : candidates) {
      if (best == null || origin != null && sharedStart(path, origin) > sharedStart(best, origin)) {
        best = path;
      }
    }
    return best;
  }

  private static int sharedStart(String path, String origin) {
    int length = 0;
    while (path.regionMatches(length, origin, length, 1)) {
      length++;
    }
    return length;
  }

  private static String stem(String path) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return name.contains(".") ? name.substring(0, name.lastIndexOf('.')) : name;
  }
}
