package firstfail;

import firstfail.Scope.Status;
import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One engine's execution on the JUnit Platform. Its tree of descriptors is rearranged just before
 * it runs, which needs no orderer and no extension, and so leaves the project's own in force.
 */
final class Platform {
  private static final String JUPITER = "org.junit.jupiter.api.";

  /** The outermost execution. Others are a suite's, or a test's own. */
  private static volatile Platform current;

  private final Object request;
  private final Object root;
  private final Batch batch = new Batch();
  private final Map<Object, Scope> scopes = new IdentityHashMap<>();
  /** The descriptors whose children their engine runs in order. */
  private final List<Object> sequences = new ArrayList<>();
  private Object firstChild;

  private Platform(Object request) {
    this.request = request;
    root = Reflect.call(request, "getRootTestDescriptor");
  }

  static void start(Object engine, Object request) {
    if (current == null && !Junit4.isRunning()) {
      current = new Platform(request);
      current.arrange(engine);
    }
  }

  static void finish(Object request) {
    if (current != null && current.request == request) {
      current = null;
      Junit4.finishClass();
    }
  }

  private void arrange(Object engine) {
    String id = (String) Reflect.call(engine, "getId");
    if (children(root).isEmpty()) {
      return;
    }
    if (Reflect.ancestor(engine.getClass(), "HierarchicalTestEngine") == null
        && !"junit-vintage".equals(id)
        && !"junit-platform-suite".equals(id)) {
      Session.warnOfOwnOrder("the engine `" + id + "` cannot be controlled");
      return;
    }
    firstChild = children(root).get(0);
    // Surefire hands over one of the classes that were planned from its own list.
    if (Junit4Classes.isWaiting(classOf(firstChild))) {
      if (!Junit4Classes.start(classOf(firstChild).getName())) {
        Reflect.call(root, "removeChild", firstChild);
      }
      return;
    }
    sequences.add(root);
    for (Object child : children(root)) {
      list(child, null, id);
    }
    batch.plan(isParallel() ? Math.max(2, Runtime.getRuntime().availableProcessors()) : 1);
    for (Object parent : sequences) {
      List<Object> children = children(parent);
      children.forEach(child -> Reflect.call(parent, "removeChild", child));
      children.removeIf(child -> scopes.get(child).rank == Scope.LEFT_OUT);
      children.sort(Comparator.comparingInt(child -> scopes.get(child).rank));
      children.forEach(child -> Reflect.call(parent, "addChild", child));
    }
  }

  private boolean isParallel() {
    Object parameters = Reflect.call(request, "getConfigurationParameters");
    return Reflect.call(parameters, "getBoolean", "junit.jupiter.execution.parallel.enabled")
        .equals(Optional.of(true));
  }

  private void list(Object descriptor, Scope parent, String engine) {
    Class<?> type = classOf(descriptor);
    List<Object> children = children(descriptor);
    Scope scope;
    if (type == null) {
      scope = batch.addOther(nameOf(descriptor));
    } else if ("junit-jupiter".equals(engine) && !children.isEmpty()) {
      scope = batch.addClass(parent, type);
      scope.isChain = declaresOrder(type);
      sequences.add(descriptor);
      for (Object child : children) {
        if (classOf(child) == null) {
          scopes.put(child, batch.addMethod(scope, type, nameOf(child)));
        } else {
          list(child, scope, engine);
        }
      }
    } else if ("junit-vintage".equals(engine) && Junit4.isPlain(type)) {
      List<String> names = new ArrayList<>();
      children.forEach(child -> names.add(nameOf(child)));
      scope = Junit4.listMethods(batch, type, names);
      for (int index = 0; index < children.size(); index++) {
        scopes.put(children.get(index), scope.tests.get(index));
      }
    } else {
      scope = batch.addWhole(parent, type);
    }
    scope.isPinned = type != null && Reflect.annotation(type, JUPITER + "Order") != null;
    scopes.put(descriptor, scope);
  }

  /** A shuffle is no order. */
  private static boolean declaresOrder(Class<?> type) {
    for (String name : new String[] {"TestMethodOrder", "TestClassOrder"}) {
      Annotation order = Reflect.annotation(type, JUPITER + name);
      if (order != null && !Reflect.call(order, "value").toString().endsWith("$Random")) {
        return true;
      }
    }
    return Batch.methods(type).stream()
        .anyMatch(method -> Reflect.annotation(method, JUPITER + "Order") != null);
  }

  private static List<Object> children(Object descriptor) {
    return new ArrayList<>((Collection<?>) Reflect.call(descriptor, "getChildren"));
  }

  private static String nameOf(Object descriptor) {
    return (String) Reflect.call(descriptor, "getLegacyReportingName");
  }

  private static Class<?> classOf(Object descriptor) {
    Object source = ((Optional<?>) Reflect.call(descriptor, "getSource")).orElse(null);
    boolean isClass = source != null && source.getClass().getSimpleName().equals("ClassSource");
    return isClass ? (Class<?>) Reflect.call(source, "getJavaClass") : null;
  }

  /** A test's further cases are cut short only once it has its failure. */
  static boolean mayRun(Object descriptor) {
    Platform platform = current;
    Scope scope = platform == null ? null : platform.scopeAround(descriptor);
    if (scope == null || platform.scopes.containsKey(descriptor)) {
      return scope == null || Run.mayRun(scope);
    }
    return scope.status != Status.FAIL || !Run.isStopped(scope);
  }

  private Scope scopeAround(Object descriptor) {
    if (descriptor == null || scopes.containsKey(descriptor)) {
      return scopes.get(descriptor);
    }
    return scopeAround(((Optional<?>) Reflect.call(descriptor, "getParent")).orElse(null));
  }

  /** The engine's listener, with us listening in. */
  static Object listener(Object request, Object theirs) {
    Platform platform = current;
    if (platform == null || platform.request != request || platform.scopes.isEmpty()) {
      return theirs;
    }
    Class<?> type;
    try {
      type = request.getClass().getMethod("getEngineExecutionListener").getReturnType();
    } catch (NoSuchMethodException trouble) {
      throw new IllegalStateException(trouble);
    }
    InvocationHandler handler = (proxy, method, given) -> platform.relay(theirs, method, given);
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }

  private Object relay(Object theirs, Method method, Object[] arguments) {
    try {
      if (method.getName().startsWith("execution")) {
        hear(theirs, method.getName(), arguments);
      }
    } catch (RuntimeException trouble) {
      Hooks.giveUp(trouble);
    }
    try {
      return Reflect.pass(method, theirs, arguments);
    } catch (Reflect.Thrown thrown) {
      throw thrown.rethrow();
    }
  }

  private void hear(Object theirs, String event, Object[] arguments) {
    Object descriptor = arguments[0];
    Scope scope = scopeAround(descriptor);
    boolean isOwn = scopes.containsKey(descriptor);
    if ("executionStarted".equals(event)) {
      if (isOwn) {
        Run.start(scope);
      }
    } else if (scope != null && scope.rank != Scope.LEFT_OUT) {
      Status status = "executionSkipped".equals(event) ? Status.SKIP : statusOf(arguments[1]);
      // A container passes whatever its cases do, so that counts only if it has none.
      boolean isTest = (boolean) Reflect.call(descriptor, "isTest");
      if (status != Status.PASS || isTest || isOwn && scope.status == null) {
        Run.hear(scope, status);
      }
      if (status == Status.FAIL) {
        Optional<?> failure = (Optional<?>) Reflect.call(arguments[1], "getThrowable");
        Run.examine(scope, (Throwable) failure.orElse(null));
      }
      if (isOwn) {
        Run.finish(scope);
      }
    } else if (descriptor == root && !Run.hasReported) {
      Run.hasReported = true;
      Reflect.call(theirs, "executionSkipped", firstChild, "left out by firstfail");
    }
  }

  private static Status statusOf(Object result) {
    switch (Reflect.call(result, "getStatus").toString()) {
      case "SUCCESSFUL":
        return Status.PASS;
      case "ABORTED":
        return Status.SKIP;
      default:
        return Status.FAIL;
    }
  }
}
