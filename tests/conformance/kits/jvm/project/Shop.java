package store;

/** Prices. */
public class Shop {
  private static final int RATE = 303;
  private static int kept;

  static int price() {
    int amount = 101;
    return amount;
  }

  static int tax() {
    return RATE;
  }

  private static int compute() {
    return 404;
  }

  static int cached() {
    if (kept == 0) {
      kept = compute();
    }
    return kept;
  }
}
