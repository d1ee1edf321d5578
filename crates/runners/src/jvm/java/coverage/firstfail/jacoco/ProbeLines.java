package firstfail.jacoco;

import firstfail.Prober.Code;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jacoco.core.internal.flow.IFrame;
import org.jacoco.core.internal.flow.LabelInfo;
import org.jacoco.core.internal.flow.MethodProbesVisitor;
import org.objectweb.asm.Label;

/**
 * Finds each probe's lines in one pass over a method. JaCoCo's own analyzer would read the class
 * again for every test.
 */
final class ProbeLines extends MethodProbesVisitor {
  private final Code code;
  /** For a label that one jump alone leads to, the lines on the way there. */
  private final Map<Label, BitSet> jumps = new HashMap<>();
  /** The lines since the last probe. */
  private BitSet way = new BitSet();
  private int line;
  /** The lines of a probe that stands right before the next line, which is thus reached too. */
  private BitSet leading;
  private int labelsSinceProbe;

  ProbeLines(Code code) {
    this.code = code;
  }

  @Override
  public void visitLabel(Label label) {
    labelsSinceProbe++;
    if (!LabelInfo.isSuccessor(label)) {
      way = jumps.containsKey(label) ? jumps.get(label) : new BitSet();
    }
  }

  @Override
  public void visitLineNumber(int number, Label start) {
    if (number == 0) {
      return;
    }
    line = number;
    way.set(number);
    code.lines.set(number);
    if (code.firstLine == 0) {
      code.firstLine = number;
      code.probes.values().forEach(lines -> lines.set(number));
    } else if (leading != null && labelsSinceProbe == 1) {
      leading.set(number);
    }
  }

  @Override
  public void visitProbe(int probe) {
    leading = mark(probe);
    labelsSinceProbe = 0;
    way = new BitSet();
  }

  @Override
  public void visitInsnWithProbe(int opcode, int probe) {
    mark(probe);
  }

  @Override
  public void visitJumpInsn(int opcode, Label label) {
    jumps.put(label, here());
  }

  @Override
  public void visitJumpInsnWithProbe(int opcode, Label label, int probe, IFrame frame) {
    mark(probe);
  }

  @Override
  public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... labels) {
    branch(otherwise, labels);
  }

  @Override
  public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] labels) {
    branch(otherwise, labels);
  }

  @Override
  public void visitTableSwitchInsnWithProbes(
      int min, int max, Label otherwise, Label[] labels, IFrame frame) {
    branch(otherwise, labels);
  }

  @Override
  public void visitLookupSwitchInsnWithProbes(
      Label otherwise, int[] keys, Label[] labels, IFrame frame) {
    branch(otherwise, labels);
  }

  private void branch(Label otherwise, Label[] labels) {
    branch(otherwise);
    for (Label label : labels) {
      branch(label);
    }
  }

  private void branch(Label label) {
    if (LabelInfo.getProbeId(label) == LabelInfo.NO_PROBE) {
      jumps.put(label, here());
    } else {
      mark(LabelInfo.getProbeId(label));
    }
  }

  private BitSet mark(int probe) {
    BitSet lines = here();
    code.probes.put(probe, lines);
    return lines;
  }

  private BitSet here() {
    BitSet lines = (BitSet) way.clone();
    lines.set(line, line > 0);
    return lines;
  }
}
