package firstfail;

import firstfail.Scope.Status;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A class of JUnit 4 as it runs. Under the usual runners each method is a test. Any other runner
 * can name and arrange its cases as it likes, so its class is one test.
 */
final class Junit4 {
  private static final List<String> PLAIN_RUNNERS =
      Arrays.asList("JUnit4", "BlockJUnit4ClassRunner", "SpringRunner", "SpringJUnit4ClassRunner");
  /** By class, its tests by method name. */
  private static final Map<Class<?>, Map<String, Scope>> METHODS = new ConcurrentHashMap<>();

  /** The class that is running, unless under the vintage engine, whose own events we hear. */
  private static volatile Scope running;
  private static volatile Class<?> runningType;
  /** The running class is there only to be reported as skipped. */
  private static volatile boolean isToken;
  /** While a case runs, its notifier. Any other belongs to a run of that test's own. */
  private static Object busyNotifier;
  /** The latest outcome of each case of a class that is one test; Surefire may try them again. */
  private static final Map<Object, Status> CASES = new HashMap<>();

  private Junit4() {}

  static boolean isRunning() {
    return running != null;
  }

  static boolean isPlain(Class<?> type) {
    Annotation runner = Reflect.annotation(type, "org.junit.runner.RunWith");
    if (runner != null) {
      return PLAIN_RUNNERS.contains(((Class<?>) Reflect.call(runner, "value")).getSimpleName());
    }
    return Reflect.ancestor(type, "TestCase") == null
        && Arrays.stream(type.getMethods()).noneMatch(method -> "suite".equals(method.getName()));
  }

  static Scope listMethods(Batch batch, Class<?> type, List<String> names) {
    Scope scope = batch.addClass(null, type);
    scope.isChain = Reflect.annotation(type, "org.junit.FixMethodOrder") != null;
    Map<String, Scope> methods = new HashMap<>();
    names.forEach(name -> methods.put(name, batch.addMethod(scope, type, name)));
    METHODS.put(type, methods);
    return scope;
  }

  static void startClass(Scope scope, Class<?> type, boolean asToken) {
    running = scope;
    runningType = type;
    isToken = asToken;
    busyNotifier = null;
    CASES.clear();
    if (!asToken) {
      Run.start(scope);
    }
  }

  static void finishClass() {
    Scope scope = running;
    running = null;
    if (scope != null && !isToken) {
      for (Status status : CASES.values()) {
        Run.hear(scope, status);
      }
      Run.finish(scope);
    }
  }

  /** Whether a runner is to run. */
  static boolean startRunner(Object runner, Object notifier) {
    if (running == null || !isToken) {
      return true;
    }
    Object description = Reflect.call(runner, "getDescription");
    while ((boolean) Reflect.call(description, "isSuite")) {
      description = ((List<?>) Reflect.call(description, "getChildren")).get(0);
    }
    Reflect.call(notifier, "fireTestIgnored", description);
    Run.hasReported = true;
    return false;
  }

  /** A runner's methods, as planned. A suite that holds the same class runs it whole. */
  static Object children(Object runner, Object children) {
    Class<?> type = (Class<?>) Reflect.call(Reflect.call(runner, "getTestClass"), "getJavaClass");
    Map<String, Scope> methods = type == null ? null : METHODS.get(type);
    Map<Object, Scope> tests = new HashMap<>();
    for (Object child : (Collection<?>) children) {
      boolean isMethod = methods != null && child.getClass().getSimpleName().endsWith("Method");
      Scope test = isMethod ? methods.get(Reflect.call(child, "getName")) : null;
      if (test == null || !Run.isRunning(test.parent)) {
        return children;
      }
      tests.put(child, test);
    }
    return new Planned((Collection<?>) children, tests);
  }

  /** A list whose iterator passes over what is not to run when its turn comes. */
  private static final class Planned extends ArrayList<Object> {
    private static final long serialVersionUID = 1;

    private final transient Map<Object, Scope> tests;

    Planned(Collection<?> children, Map<Object, Scope> tests) {
      super(children);
      this.tests = tests;
      sort(Comparator.comparingInt(child -> tests.get(child).rank));
    }

    @Override
    public Iterator<Object> iterator() {
      return stream().filter(child -> Run.mayRun(tests.get(child))).iterator();
    }
  }

  /** The event is a description, or a failure that has one. */
  static synchronized void hear(Site site, Object notifier, Object event) {
    Scope scope = running;
    if (scope == null || isToken || busyNotifier != null && busyNotifier != notifier) {
      return;
    }
    boolean isFailure = site == Site.TEST_FAILED || site == Site.TEST_ABORTED;
    Object description = isFailure ? Reflect.call(event, "getDescription") : event;
    if (site == Site.TEST_STARTED || site == Site.TEST_FINISHED) {
      busyNotifier = site == Site.TEST_STARTED ? notifier : null;
    }
    if (scope.isTest()) {
      hearCase(site, scope, description);
    } else {
      Object name = Reflect.call(description, "getMethodName");
      scope = METHODS.get(runningType).getOrDefault(name, scope);
      hearMethod(site, scope);
    }
    if (site == Site.TEST_FAILED) {
      Run.examine(scope, (Throwable) Reflect.call(event, "getException"));
    }
  }

  private static void hearCase(Site site, Scope test, Object description) {
    if (site == Site.TEST_STARTED) {
      CASES.put(description, Status.PASS);
    } else if (site == Site.TEST_FAILED) {
      CASES.put(description, Status.FAIL);
      if (Run.retries == 0) {
        Run.hear(test, Status.FAIL);
      }
    } else if (site != Site.TEST_FINISHED) {
      CASES.put(description, Status.SKIP);
    }
  }

  /** What concerns no method concerns the class. */
  private static void hearMethod(Site site, Scope scope) {
    if (scope.rank == Scope.LEFT_OUT) {
      return;
    }
    if (site == Site.TEST_FAILED) {
      Run.hear(scope, Status.FAIL);
    } else if (site == Site.TEST_ABORTED || site == Site.TEST_IGNORED) {
      Run.hear(scope, Status.SKIP);
    }
    if (scope.isTest() && site == Site.TEST_STARTED) {
      Run.start(scope);
    } else if (scope.isTest() && (site == Site.TEST_FINISHED || site == Site.TEST_IGNORED)) {
      if (scope.status == null) {
        Run.hear(scope, Status.PASS);
      }
      Run.finish(scope);
    }
  }
}
