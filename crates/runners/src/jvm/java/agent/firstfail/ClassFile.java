package firstfail;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Renames a method, and puts in its place one that calls {@link Hooks} around it. No code is moved,
 * so this needs no bytecode library, and ordering works with nothing downloaded.
 *
 * <p>The layout is that of chapter 4 of the Java Virtual Machine Specification.
 */
final class ClassFile {
  private static final String OBJECT = "Ljava/lang/Object;";
  private static final int POOL = 10;
  private static final int UTF8 = 1;
  private static final int CLASS = 7;
  private static final int METHOD = 10;
  private static final int NAME_AND_TYPE = 12;
  /** By tag, the size of a constant other than a string. */
  private static final int[] SIZES = {
    0, 0, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3
  };

  private static final int PRIVATE_SYNTHETIC = 0x1002;
  private static final int SYNCHRONIZED = 0x20;
  private static final int STATIC_BRIDGE_NATIVE_ABSTRACT = 0x548;

  private static final int ACONST_NULL = 0x01;
  private static final int BIPUSH = 0x10;
  private static final int ALOAD = 0x19;
  private static final int IFEQ = 0x99;
  private static final int ARETURN = 0xb0;
  private static final int RETURN = 0xb1;
  private static final int INVOKESPECIAL = 0xb7;
  private static final int INVOKESTATIC = 0xb8;
  private static final int CHECKCAST = 0xc0;

  private final byte[] bytes;
  private final int[] constants;
  private final int poolEnd;
  private final Bytes added = new Bytes();
  private int constantCount;

  ClassFile(byte[] bytes) {
    this.bytes = bytes;
    constantCount = shortAt(POOL - 2);
    constants = new int[constantCount];
    int at = POOL;
    int index = 1;
    while (index < constantCount) {
      constants[index] = at;
      int size = SIZES[bytes[at]];
      index += size == 9 ? 2 : 1;
      at += bytes[at] == UTF8 ? 3 + shortAt(at + 1) : size;
    }
    poolEnd = at;
  }

  /** The class with the site's method wrapped, or the very same array if it has none. */
  byte[] wrap(Site site) {
    int fields = poolEnd + 8 + 2 * shortAt(poolEnd + 6);
    int methods = fields + 2;
    for (int left = shortAt(fields); left > 0; left--) {
      methods = afterMember(methods);
    }
    int at = methods + 2;
    for (int left = shortAt(methods); left > 0; left--) {
      boolean hasOwnCode = (shortAt(at) & STATIC_BRIDGE_NATIVE_ABSTRACT) == 0;
      if (hasOwnCode && site.is(text(shortAt(at + 2)), text(shortAt(at + 4)))) {
        return withWrapper(site, methods, at);
      }
      at = afterMember(at);
    }
    return bytes;
  }

  private byte[] withWrapper(Site site, int methods, int method) {
    int renamed = utf8(text(shortAt(method + 2)) + "$original");
    int type = shortAt(method + 4);
    int original = constant(METHOD, shortAt(poolEnd + 2), constant(NAME_AND_TYPE, renamed, type));
    Bytes code = code(site, original, text(type));
    int codeName = utf8("Code");
    return new Bytes()
        .copy(bytes, 0, POOL - 2)
        .shorts(constantCount)
        .copy(bytes, POOL, poolEnd)
        .append(added)
        .copy(bytes, poolEnd, methods)
        .shorts(shortAt(methods) + 1)
        .copy(bytes, methods + 2, method)
        .shorts(shortAt(method), shortAt(method + 2), type, 1, codeName)
        .sized(code)
        .shorts(PRIVATE_SYNTHETIC | (shortAt(method) & SYNCHRONIZED), renamed)
        .copy(bytes, method + 4, bytes.length)
        .toByteArray();
  }

  /**
   * The code of {@code if (enter(..)) { original(..); exit(..); }}, or for a method with a value
   * {@code return result(original(..))}. Every site takes and returns only objects.
   */
  private Bytes code(Site site, int original, String type) {
    int arguments = type.substring(0, type.indexOf(')') + 1).split(";").length - 1;
    Bytes call = new Bytes();
    for (int local = 0; local <= arguments; local++) {
      call.bytes(ALOAD, local);
    }
    call.bytes(INVOKESPECIAL).shorts(original);
    Bytes code = new Bytes().bytes(BIPUSH, site.ordinal(), ALOAD, 0);
    Bytes attributes = new Bytes();
    if (type.endsWith(")V")) {
      Bytes context = arguments > 0 ? code.bytes(ALOAD, 1) : code.bytes(ACONST_NULL);
      Bytes guarded = call.append(context).append(hook("exit", "V"));
      code.append(hook("enter", "Z")).bytes(IFEQ).shorts(3 + guarded.size()).append(guarded);
      // One frame, at the branch's target and the same as at the start.
      attributes.shorts(1, utf8("StackMapTable")).sized(new Bytes().shorts(1).bytes(code.size()));
      code.bytes(RETURN);
    } else {
      int result = constant(CLASS, utf8(type.substring(type.indexOf(')') + 2, type.length() - 1)));
      code.append(call).append(hook("result", OBJECT)).bytes(CHECKCAST).shorts(result);
      code.bytes(ARETURN);
      attributes.shorts(0);
    }
    Bytes stackAndLocals = new Bytes().shorts(arguments + 3, arguments + 1);
    return stackAndLocals.sized(code).shorts(0).append(attributes);
  }

  private Bytes hook(String name, String result) {
    int type = utf8("(I" + OBJECT + OBJECT + ")" + result);
    int signature = constant(NAME_AND_TYPE, utf8(name), type);
    int method = constant(METHOD, constant(CLASS, utf8("firstfail/Hooks")), signature);
    return new Bytes().bytes(INVOKESTATIC).shorts(method);
  }

  private int constant(int tag, int... parts) {
    added.bytes(tag).shorts(parts);
    return constantCount++;
  }

  private int utf8(String text) {
    try {
      new DataOutputStream(added.bytes(UTF8)).writeUTF(text);
    } catch (IOException trouble) {
      throw new UncheckedIOException(trouble);
    }
    return constantCount++;
  }

  private String text(int index) {
    int start = constants[index] + 1;
    try {
      return new DataInputStream(new ByteArrayInputStream(bytes, start, bytes.length)).readUTF();
    } catch (IOException trouble) {
      throw new UncheckedIOException(trouble);
    }
  }

  private int afterMember(int member) {
    int at = member + 8;
    for (int left = shortAt(member + 6); left > 0; left--) {
      at += 6 + (shortAt(at + 2) << 16 | shortAt(at + 4));
    }
    return at;
  }

  private int shortAt(int at) {
    return (bytes[at] & 0xff) << 8 | bytes[at + 1] & 0xff;
  }

  private static final class Bytes extends ByteArrayOutputStream {
    Bytes bytes(int... values) {
      for (int value : values) {
        write(value);
      }
      return this;
    }

    Bytes shorts(int... values) {
      for (int value : values) {
        bytes(value >> 8, value);
      }
      return this;
    }

    Bytes copy(byte[] source, int start, int end) {
      write(source, start, end - start);
      return this;
    }

    Bytes append(Bytes more) {
      return copy(more.buf, 0, more.count);
    }

    Bytes sized(Bytes more) {
      return shorts(0, more.count).append(more);
    }
  }
}
