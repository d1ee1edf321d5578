package firstfail;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CopyOnWriteArrayList;

/** The tests that the runner has found at one go, in native order. */
final class Batch {
  private static final List<Scope> LISTED = new CopyOnWriteArrayList<>();

  private final List<Scope> tests = new ArrayList<>();
  private final Map<Scope, Home> homes = new LinkedHashMap<>();
  private final Set<String> existing = new LinkedHashSet<>();

  /** Where an outermost class is defined. */
  private static final class Home {
    String file;
    /** Tells apart classes that have one name in several modules. */
    String suffix = "";
  }

  Scope addClass(Scope parent, Class<?> type) {
    Home home = parent == null ? home(type) : homes.get(parent.outermost());
    Scope scope = new Scope(parent, type.getName() + (parent == null ? home.suffix : ""));
    if (parent == null) {
      homes.put(scope, home);
      addExisting(type, home.suffix);
    }
    return scope;
  }

  /** The method is named as in JUnit's reports: with its parameter types, unless in JUnit 4. */
  Scope addMethod(Scope parent, Class<?> type, String method) {
    String suffix = homes.get(parent.outermost()).suffix;
    return add(new Scope(parent, id(type, method) + suffix));
  }

  /** A class whose cases are not told apart. Under a filter of cases, it is another test. */
  Scope addWhole(Scope parent, Class<?> type) {
    Home home = parent == null ? home(type) : homes.get(parent.outermost());
    existing.add(type.getName() + home.suffix);
    boolean isFiltered = (boolean) Session.setting("filters_methods");
    Scope test = new Scope(parent, type.getName() + home.suffix + (isFiltered ? "[some]" : ""));
    homes.putIfAbsent(test.outermost(), home);
    return add(test);
  }

  /** Something that is no class, such as a Cucumber feature. */
  Scope addOther(String name) {
    Scope test = new Scope(null, name);
    homes.put(test, new Home());
    return add(test);
  }

  private Scope add(Scope test) {
    test.index = LISTED.size() + tests.size();
    tests.add(test);
    for (Scope scope = test; scope != null; scope = scope.parent) {
      scope.tests.add(test);
    }
    return test;
  }

  /** Surefire's reports leave out an empty list of parameters, and Gradle's keep it. */
  private static String id(Class<?> type, String method) {
    boolean isBare = method.endsWith("()") && !(boolean) Session.setting("keeps_parentheses");
    return type.getName() + "::" + method.substring(0, method.length() - (isBare ? 2 : 0));
  }

  private static Home home(Class<?> type) {
    String origin = Session.sources.origin(type.getProtectionDomain());
    List<String> files = Session.sources.candidates(type.getName().replace('.', '/'), null, origin);
    Home home = new Home();
    home.file = Sources.nearest(files, origin);
    home.suffix = files.size() > 1 ? "[" + home.file.split("(^|/)src/", 2)[0] + "]" : "";
    return home;
  }

  /** Tags and filters hide tests from us, and those must not be taken for deleted. */
  private void addExisting(Class<?> type, String suffix) {
    for (Method method : methods(type)) {
      StringJoiner parameters = new StringJoiner(", ", "(", ")");
      for (Class<?> parameter : method.getParameterTypes()) {
        parameters.add(parameter.getSimpleName());
      }
      for (Annotation annotation : method.getAnnotations()) {
        if (annotation.annotationType().getName().equals("org.junit.Test")) {
          existing.add(id(type, method.getName()) + suffix);
        }
      }
      if (isTestable(method)) {
        existing.add(id(type, method.getName() + parameters) + suffix);
      }
    }
    for (Class<?> inner : type.getDeclaredClasses()) {
      if (Reflect.annotation(inner, "org.junit.jupiter.api.Nested") != null) {
        addExisting(inner, suffix);
      }
    }
  }

  private static boolean isTestable(Method method) {
    return method.getAnnotations().length > 0
        && (Reflect.annotation(method, "org.junit.jupiter.api.Test") != null
            || Reflect.annotation(method, "org.junit.jupiter.api.TestTemplate") != null
            || Reflect.annotation(method, "org.junit.jupiter.api.TestFactory") != null);
  }

  /** Those that it declares or inherits. */
  static List<Method> methods(Class<?> type) {
    List<Method> methods = new ArrayList<>();
    if (type != null && type.getClassLoader() != null) {
      Collections.addAll(methods, type.getDeclaredMethods());
      methods.addAll(methods(type.getSuperclass()));
      for (Class<?> implemented : type.getInterfaces()) {
        methods.addAll(methods(implemented));
      }
    }
    return methods;
  }

  /** Asks for the plan, and gives each scope its part in it. */
  void plan(int workers) {
    if (tests.isEmpty()) {
      return;
    }
    List<Object> described = new ArrayList<>();
    for (Scope test : tests) {
      described.add(describe(test));
      existing.remove(test.name);
    }
    Object listing =
        Json.object(
            "tests", described,
            "filtered_out", existing,
            "has_whole_containers", true,
            "is_complete", Session.setting("is_complete"),
            "nests", true,
            "has_errors", false,
            "stops_at_failure", Session.failsFast,
            "retries_crashes", false,
            "loading_seconds", 0,
            "workers", Json.object("count", workers, "first_share", 0));
    Session.greet();
    Object batch = Json.object("task", String.valueOf(Session.task), "listing", listing);
    Object plan = Session.link().ask("batch", batch);
    LISTED.addAll(tests);
    follow((Map<?, ?>) plan);
  }

  /** No more verdicts will come, so the build's exit code speaks for the remaining tests. */
  static void withdrawAll() {
    for (Scope test : LISTED) {
      if (!test.hasVerdict) {
        Session.link().send("withdrawn", test.index);
      }
    }
  }

  private Object describe(Scope test) {
    List<String> setups = new ArrayList<>();
    String chain = null;
    String tier = test.isPinned ? test.name : "";
    for (Scope scope = test.parent; scope != null; scope = scope.parent) {
      setups.add(0, scope.name);
      chain = scope.isChain ? scope.name : chain;
      tier = scope.isPinned ? scope.name : tier;
    }
    return Json.object(
        "id", test.name,
        "container", test.outermost().name,
        "file", homes.get(test.outermost()).file,
        "setups", setups,
        "chain", chain,
        "tier", tier);
  }

  /** Without a plan firstfail has gone, and nothing is to run. */
  private void follow(Map<?, ?> plan) {
    List<?> order = plan == null ? Collections.emptyList() : (List<?>) plan.get("order");
    for (int rank = order.size() - 1; rank >= 0; rank--) {
      for (Scope scope = tests.get((int) order.get(rank)); scope != null; scope = scope.parent) {
        scope.rank = rank;
        scope.mayStop = (boolean) plan.get("may_stop");
      }
    }
    for (Object test : plan == null ? order : (List<?>) plan.get("record")) {
      tests.get((int) test).isRecorded = true;
    }
    if (order.size() < tests.size()) {
      Session.markPartial();
    }
  }
}
