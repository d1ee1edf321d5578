package firstfail;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A test, or a class around tests. */
final class Scope {
  static final int LEFT_OUT = Integer.MAX_VALUE;

  /** From the weakest to the strongest, which decides for a test of several cases. */
  enum Status {
    SKIP,
    PASS,
    FAIL
  }

  final Scope parent;
  /** A test's id, or a class's name. */
  final String name;
  /** The tests in it, at any depth; for a test, itself. */
  final List<Scope> tests = new ArrayList<>(1);
  /** The probes that were hit while it was innermost. */
  final Map<ProbedClass, BitSet> hits = new HashMap<>();

  /** A test's position among all that this JVM has listed; -1 for a class. */
  int index = -1;
  /** The place in the plan of its first test. */
  int rank = LEFT_OUT;
  boolean mayStop;
  boolean isRecorded;
  boolean isOpaque;
  /** It declares an order for the tests in it. */
  boolean isChain;
  /** It has a declared place among its neighbours. */
  boolean isPinned;

  /** What has been heard since it last started, or null. */
  Status status;
  boolean hasVerdict;
  int runningInside;
  long start;
  long nanosInside;

  Scope(Scope parent, String name) {
    this.parent = parent;
    this.name = name;
  }

  boolean isTest() {
    return index >= 0;
  }

  Scope outermost() {
    return parent == null ? this : parent.outermost();
  }

  void note(Status heard) {
    status = status == null || heard.compareTo(status) > 0 ? heard : status;
  }
}
