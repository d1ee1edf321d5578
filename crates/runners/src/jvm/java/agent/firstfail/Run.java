package firstfail;

import firstfail.Scope.Status;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reports what becomes of scopes, whichever JUnit runs them, on however many threads. */
final class Run {
  /** How often Surefire tries a failed test again. */
  static volatile int retries;
  /**
   * Whether the build has heard of any test. It may fail a JVM in which none was even skipped, so a
   * JVM that has nothing to run reports one skip.
   */
  static volatile boolean hasReported;

  private static final List<Scope> RUNNING = new ArrayList<>();
  /** By id, the tries that have failed. */
  private static final Map<String, Integer> FAILURES = new HashMap<>();
  private static volatile boolean hasFailure;

  private Run() {}

  static boolean mayRun(Scope scope) {
    boolean isRetry = scope.hasVerdict;
    return scope.rank != Scope.LEFT_OUT && (isRetry || !isStopped(scope));
  }

  static boolean isStopped(Scope scope) {
    boolean isStopped =
        scope.mayStop && (Session.failsFast && hasFailure || Session.link().isStopped());
    if (isStopped) {
      Session.markPartial();
    }
    return isStopped;
  }

  static synchronized boolean isRunning(Scope scope) {
    return RUNNING.contains(scope);
  }

  static synchronized void start(Scope scope) {
    Recorder.credit(RUNNING);
    RUNNING.add(scope);
    scope.status = null;
    if (scope.parent != null) {
      scope.parent.runningInside++;
    }
    // A JVM that dies in a started test has failed it, which is not so if the build kills it.
    if (scope.isTest() && !Session.failsFast) {
      Session.link().send("started", scope.index);
    }
    scope.start = System.nanoTime();
  }

  /** The outcome of a scope, or of one of a test's cases. */
  static synchronized void hear(Scope scope, Status status) {
    hasReported |= scope.isTest();
    if (status == Status.FAIL && scope.isTest() && scope.status != status) {
      if (FAILURES.merge(scope.name, 1, Integer::sum) > retries) {
        hasFailure = true;
        Session.link().ask("failed", scope.index);
      }
    }
    scope.note(status);
  }

  /** Tells of a failure that comes from a stack overflow, which code often wraps. */
  static void examine(Scope scope, Throwable failure) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Throwable cause = failure; cause != null && seen.add(cause); cause = cause.getCause()) {
      if (cause instanceof StackOverflowError) {
        scope.tests.forEach(test -> Session.link().send("overflowed", test.index));
      }
    }
  }

  /** Also for a scope that was skipped, and never started. */
  static synchronized void finish(Scope scope) {
    long nanos = 0;
    if (RUNNING.contains(scope)) {
      nanos = System.nanoTime() - scope.start;
      Recorder.credit(RUNNING);
      RUNNING.remove(scope);
      if (scope.parent != null) {
        scope.parent.runningInside--;
        scope.parent.nanosInside += nanos;
      }
    }
    if (scope.isTest()) {
      report(scope, nanos);
    } else {
      finishClass(scope, Math.max(0, nanos - scope.nanosInside));
    }
    if (scope.parent == null) {
      Recorder.report(scope);
    }
  }

  private static void report(Scope test, long nanos) {
    test.hasVerdict = true;
    test.nanosInside = nanos;
    if (test.status == null) {
      Session.link().send("withdrawn", test.index);
      return;
    }
    String status = test.status.name().toLowerCase(Locale.ROOT);
    Object verdict = Json.object("test", test.index, "status", status, "seconds", nanos / 1e9);
    Session.link().send("finished", verdict);
  }

  /**
   * The tests that never ran share their class's failure or skip, or else a filter of the runner's
   * left them out. A failed tear-down falls to the last test.
   */
  private static void finishClass(Scope scope, long setUpNanos) {
    Status shared = scope.status == Status.PASS ? null : scope.status;
    Scope last = null;
    boolean isBlamed = false;
    for (Scope test : scope.tests) {
      if (!test.hasVerdict && mayRun(test)) {
        if (shared != null) {
          hear(test, shared);
        }
        report(test, 0);
      }
      isBlamed |= test.status == Status.FAIL;
      last = test.status != null && (last == null || test.rank > last.rank) ? test : last;
    }
    if (shared == Status.FAIL && !isBlamed && last != null) {
      hear(last, shared);
      report(last, last.nanosInside);
    }
    if (shared == null && last != null) {
      Session.link().send("setup", Json.object("name", scope.name, "seconds", setUpNanos / 1e9));
    }
  }

  /** Something has begun whose code cannot be followed. */
  static synchronized void loseTrack() {
    for (Scope scope : RUNNING) {
      scope.isOpaque |= scope.runningInside == 0;
    }
  }
}
