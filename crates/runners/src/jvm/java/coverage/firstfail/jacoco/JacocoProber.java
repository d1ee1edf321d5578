package firstfail.jacoco;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import firstfail.Prober;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jacoco.core.instr.Instrumenter;
import org.jacoco.core.internal.flow.ClassProbesAdapter;
import org.jacoco.core.internal.flow.ClassProbesVisitor;
import org.jacoco.core.internal.flow.MethodProbesVisitor;
import org.jacoco.core.internal.instr.InstrSupport;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Adds JaCoCo's probes after the project's own JaCoCo has added its. That one thus sees each class
 * as it is on disk, which is how its report recognizes them.
 */
public final class JacocoProber implements Prober {
  private static final String RECORDER = "firstfail/Recorder";
  /** What JaCoCo names the members that it adds, and as long a name for each. */
  private static final String[][] MEMBERS = {
    {"$jacocoInit", "$jacocoIni2"}, {"$jacocoData", "$jacocoDat2"}
  };

  @Override
  public String sourceFile(byte[] type) {
    String[] found = {null};
    ClassVisitor finder =
        new ClassVisitor(InstrSupport.ASM_API_VERSION) {
          @Override
          public void visitSource(String file, String debug) {
            found[0] = file;
          }
        };
    InstrSupport.classReaderFor(type).accept(finder, ClassReader.SKIP_CODE);
    return found[0];
  }

  @Override
  public byte[] instrument(byte[] type, int number) {
    Instrumenter instrumenter =
        new Instrumenter(
            (id, name, count, code) -> {
              InstrSupport.push(code, number);
              InstrSupport.push(code, count);
              code.visitMethodInsn(Opcodes.INVOKESTATIC, RECORDER, "probes", "(II)[Z", false);
              return 2;
            });
    try {
      byte[] probed = instrumenter.instrument(prepare(type), "a class");
      return hasProbes(type) ? swapMembers(probed) : probed;
    } catch (IOException trouble) {
      throw new UncheckedIOException(trouble);
    }
  }

  @Override
  public List<Code> explain(byte[] type) {
    List<Code> methods = new ArrayList<>();
    ClassProbesVisitor visitor =
        new ClassProbesVisitor() {
          @Override
          public MethodProbesVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            Code code = new Code();
            code.name = name;
            code.isSynthetic = (access & Opcodes.ACC_SYNTHETIC) != 0;
            methods.add(code);
            return new ProbeLines(code);
          }

          @Override
          public void visitTotalProbeCount(int count) {
            // The class tells that when it asks for its probes.
          }
        };
    InstrSupport.classReaderFor(prepare(type)).accept(new ClassProbesAdapter(visitor, false), 0);
    return methods;
  }

  /**
   * JaCoCo's probes follow the code that they stand for, so a method that an exception ends early
   * would seem never to have run. A call on a line of its own gets it a probe at its start.
   */
  private static byte[] prepare(byte[] type) {
    ClassReader reader = InstrSupport.classReaderFor(hasProbes(type) ? swapMembers(type) : type);
    ClassWriter writer = new ClassWriter(reader, 0);
    ClassVisitor marker =
        new ClassVisitor(InstrSupport.ASM_API_VERSION, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            return new Entry(super.visitMethod(access, name, descriptor, signature, exceptions));
          }
        };
    reader.accept(marker, 0);
    return writer.toByteArray();
  }

  private static boolean hasProbes(byte[] type) {
    return new String(type, ISO_8859_1).contains(MEMBERS[0][0]);
  }

  /** JaCoCo refuses a class that has its members, so the project's step aside and then return. */
  private static byte[] swapMembers(byte[] type) {
    String text = new String(type, ISO_8859_1);
    for (String[] names : MEMBERS) {
      String aside = "$jacoco????";
      text = text.replace(names[0], aside).replace(names[1], names[0]).replace(aside, names[1]);
    }
    return text.getBytes(ISO_8859_1);
  }

  private static final class Entry extends MethodVisitor {
    Entry(MethodVisitor next) {
      super(InstrSupport.ASM_API_VERSION, next);
    }

    @Override
    public void visitCode() {
      super.visitCode();
      super.visitInsn(Opcodes.NOP);
      Label start = new Label();
      super.visitLabel(start);
      super.visitLineNumber(0, start);
      super.visitMethodInsn(Opcodes.INVOKESTATIC, RECORDER, "enter", "()V", false);
    }
  }
}
