package store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Goods. */
public class Depot {
  static int stock() {
    int count = 202;
    return count;
  }

  static int label() throws IOException {
    return Integer.parseInt(Files.readString(Path.of("label.txt")));
  }

  /** Prints the stock. */
  public static void main(String[] arguments) {
    System.out.print(stock());
  }
}
