package store;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** What the tests do, under any test framework. */
class Steps {
  static boolean flag;

  static void log(String name) throws Exception {
    String line = name + " " + ProcessHandle.current().pid() + "\n";
    Files.writeString(Path.of(System.getenv("TEST_LOG")), line, CREATE, APPEND);
    // Keeps the tests' costs alike on a busy machine.
    Thread.sleep(40);
  }

  static void check(Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new AssertionError("it is " + actual);
    }
  }

  static int inThread(Callable<Integer> function) throws Exception {
    FutureTask<Integer> task = new FutureTask<>(function);
    new Thread(task).start();
    return task.get();
  }

  static String inChild(Class<?> program) throws Exception {
    String java = System.getProperty("java.home") + "/bin/java";
    File classes = new File(program.getProtectionDomain().getCodeSource().getLocation().toURI());
    Process child = new ProcessBuilder(java, "-cp", classes.getPath(), program.getName()).start();
    return new String(child.getInputStream().readAllBytes());
  }

  static boolean isFirstTime() throws Exception {
    return new File(System.getenv("TEST_LOG") + ".once").createNewFile();
  }

  static void overflowOnce() throws Exception {
    try {
      descend(!new File(System.getenv("TEST_LOG") + ".deep").createNewFile());
    } catch (StackOverflowError overflow) {
      throw new IllegalStateException("too deep", overflow);
    }
  }

  private static int descend(boolean ends) {
    return ends ? 0 : 1 + descend(false);
  }

  static void edit(String file, String before, String after) throws Exception {
    if (System.getenv("TEST_EDITS") != null) {
      Files.writeString(Path.of(file), Files.readString(Path.of(file)).replace(before, after));
    }
  }
}
