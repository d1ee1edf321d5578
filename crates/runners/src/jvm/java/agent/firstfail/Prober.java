package firstfail;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What we ask of JaCoCo, which has a class loader of its own. */
public interface Prober {
  /** The name of a class's source file, or null. */
  String sourceFile(byte[] type);

  /** The class with probes, which it gets from the recorder by this number. */
  byte[] instrument(byte[] type, int number);

  /** Where the probes lie that instrumenting adds to this class. */
  List<Code> explain(byte[] type);

  /** A method's lines. */
  final class Code {
    public final BitSet lines = new BitSet();
    /** By probe, the lines that have been reached when it is hit. */
    public final Map<Integer, BitSet> probes = new HashMap<>();
    public String name;
    public boolean isSynthetic;
    /** The line of its first instruction. */
    public int firstLine;
  }
}
