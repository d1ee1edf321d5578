package firstfail;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** JUnit 4 has no launcher, so Surefire and Gradle each take their own way through its classes. */
final class Junit4Classes {
  /** By name, the classes that are planned and have yet to start. */
  private static final Map<String, Scope> WAITING = new HashMap<>();
  private static final Map<String, Class<?>> TYPES = new HashMap<>();
  /** By name, what Gradle has handed over. */
  private static final Map<String, Object> OFFERED = new LinkedHashMap<>();
  private static boolean isRunningOffered;

  private Junit4Classes() {}

  /** Surefire's list, if one JVM runs all classes. */
  static Object order(Object testsToRun) {
    List<?> classes = (List<?>) Reflect.get(testsToRun, "locatedClasses");
    // Fails before anything is listed, in a version whose list cannot be changed.
    classes.sort((one, other) -> 0);
    List<String> names = new ArrayList<>();
    classes.forEach(type -> names.add(remember((Class<?>) type)));
    plan(names);
    classes.sort(Comparator.comparingInt(type -> WAITING.get(((Class<?>) type).getName()).rank));
    return testsToRun;
  }

  static boolean isWaiting(Class<?> type) {
    return type != null && WAITING.containsKey(type.getName());
  }

  static String remember(Class<?> type) {
    TYPES.put(type.getName(), type);
    return type.getName();
  }

  /** Gradle would run each class as it is handed over; whether it is to now. */
  static boolean offer(Object processor, Object definition) {
    if (processor.getClass().getName().contains("Platform")) {
      return true;
    }
    String name = (String) Reflect.call(definition, "getTestClassName");
    if (isRunningOffered) {
      return start(name);
    }
    OFFERED.put(name, definition);
    return false;
  }

  static void runOffered(Object processor) {
    if (OFFERED.isEmpty() || isRunningOffered) {
      return;
    }
    isRunningOffered = true;
    List<String> names = new ArrayList<>(OFFERED.keySet());
    try {
      plan(names);
      names.sort(Comparator.comparingInt(name -> WAITING.get(name).rank));
    } catch (RuntimeException | LinkageError trouble) {
      Hooks.giveUp(trouble);
    }
    for (Method method : processor.getClass().getMethods()) {
      if (!method.isBridge() && Site.GRADLE_CLASS.is(method.getName(), "")) {
        names.forEach(name -> Reflect.pass(method, processor, OFFERED.get(name)));
      }
    }
  }

  /** Whether a class is to run. With several forks, Surefire deals them one at a time. */
  static boolean start(String name) {
    if (!WAITING.containsKey(name)) {
      plan(Collections.singletonList(name));
    }
    Scope scope = WAITING.remove(name);
    boolean mayRun = Run.mayRun(scope);
    if (!mayRun && (Run.hasReported || WAITING.values().stream().anyMatch(Run::mayRun))) {
      return false;
    }
    Junit4.startClass(scope, TYPES.get(name), !mayRun);
    return true;
  }

  private static void plan(List<String> names) {
    Batch batch = new Batch();
    for (String name : names) {
      WAITING.put(name, list(batch, name));
    }
    batch.plan(1);
  }

  /** A class that JUnit cannot read is left for JUnit to complain of. */
  private static Scope list(Batch batch, String name) {
    Class<?> type;
    List<String> methods;
    try {
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      type = TYPES.containsKey(name) ? TYPES.get(name) : Class.forName(name, false, loader);
      methods = Junit4.isPlain(type) ? testMethods(type) : Collections.emptyList();
    } catch (ReflectiveOperationException | LinkageError | TypeNotPresentException unreadable) {
      return batch.addOther(name);
    }
    remember(type);
    if (methods.isEmpty()) {
      return batch.addWhole(null, type);
    }
    return Junit4.listMethods(batch, type, methods);
  }

  /** In JUnit's own order. Making a runner for that would run some of the project's code twice. */
  private static List<String> testMethods(Class<?> type) throws ReflectiveOperationException {
    ClassLoader loader = type.getClassLoader();
    Class<?> model = Class.forName("org.junit.runners.model.TestClass", true, loader);
    Class<?> test = loader.loadClass("org.junit.Test");
    Object testClass = model.getConstructor(Class.class).newInstance(type);
    List<String> names = new ArrayList<>();
    for (Object method : (List<?>) Reflect.call(testClass, "getAnnotatedMethods", test)) {
      names.add((String) Reflect.call(method, "getName"));
    }
    return names;
  }
}
