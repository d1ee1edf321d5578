package firstfail;

/** The methods that call our hooks. A star stands for what differs between versions. */
enum Site {
  ENGINE("*Engine", "execute", "(Lorg/junit/platform/engine/ExecutionRequest;)V"),
  ENGINE_LISTENER("org/junit/platform/engine/ExecutionRequest", "getEngineExecutionListener", "*"),
  ENGINE_TASK("org/junit/platform/engine/support/hierarchical/NodeTestTask", "execute", "()V"),
  VINTAGE_CLASS("org/junit/vintage/engine/execution/RunnerExecutor", "execute", "*"),

  RUNNER("org/junit/runners/ParentRunner", "run", "*"),
  OLD_RUNNER("org/junit/internal/runners/JUnit38ClassRunner", "run", "*"),
  RUNNER_CHILDREN("org/junit/runners/ParentRunner", "getFilteredChildren", "*"),
  TEST_STARTED("org/junit/runner/notification/RunNotifier", "fireTestStarted", "*"),
  TEST_FAILED("org/junit/runner/notification/RunNotifier", "fireTestFailure", "*"),
  TEST_ABORTED("org/junit/runner/notification/RunNotifier", "fireTestAssumptionFailed", "*"),
  TEST_IGNORED("org/junit/runner/notification/RunNotifier", "fireTestIgnored", "*"),
  TEST_FINISHED("org/junit/runner/notification/RunNotifier", "fireTestFinished", "*"),

  SUREFIRE_REQUEST("org/apache/maven/surefire/*/BaseProviderFactory", "getTestRequest", "*"),
  SUREFIRE_CLASSES("org/apache/maven/surefire/*/DefaultRunOrderCalculator", "orderTest*", "*"),
  SUREFIRE_SCAN("org/apache/maven/surefire/*/JUnitPlatformProvider", "scanClasspath", "*"),
  SUREFIRE_CLASS("org/apache/maven/surefire/junit4/JUnit4Provider", "executeTestSet", "*"),
  GRADLE_CLASS(Site.GRADLE_PROCESSOR, "processTest*", "*"),
  GRADLE_END(Site.GRADLE_PROCESSOR, "stop", "()V"),

  CHILD_PROCESS("java/lang/ProcessBuilder", "start", "()Ljava/lang/Process;");

  static final Site[] ALL = values();

  private static final String GRADLE_PROCESSOR =
      "org/gradle/api/internal/tasks/testing/junit/AbstractJUnitTest*Processor";

  private final Glob owner;
  private final Glob method;
  private final Glob descriptor;

  Site(String owner, String method, String descriptor) {
    this.owner = new Glob(owner);
    this.method = new Glob(method);
    this.descriptor = new Glob(descriptor);
  }

  /** The class with its sites hooked, or null if it has none. */
  static byte[] hook(String name, byte[] bytes) {
    byte[] hooked = bytes;
    for (Site site : ALL) {
      if (site.owner.matches(name)) {
        hooked = new ClassFile(hooked).wrap(site);
      }
    }
    return hooked == bytes ? null : hooked;
  }

  boolean is(String name, String type) {
    return method.matches(name) && descriptor.matches(type) && !name.contains("$");
  }

  /** Regular expressions would load classes of their own while a class is being loaded. */
  private static final class Glob {
    private final String start;
    private final String end;

    Glob(String pattern) {
      int star = pattern.indexOf('*');
      start = star < 0 ? pattern : pattern.substring(0, star);
      end = star < 0 ? null : pattern.substring(star + 1);
    }

    boolean matches(String text) {
      return end == null ? text.equals(start) : text.startsWith(start) && text.endsWith(end);
    }
  }
}
