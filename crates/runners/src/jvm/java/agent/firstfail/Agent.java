package firstfail;

import java.io.File;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Collections;

/**
 * Enters a test JVM, and sees each class that it loads.
 *
 * <p>It lies on the boot class path, so every class loader can reach it, and the project's own
 * JaCoCo ignores it. It knows JUnit and the build tools by reflection alone.
 */
public final class Agent implements ClassFileTransformer {
  private static Instrumentation instrumentation;

  private Agent() {}

  /** The argument is the scratch folder of the firstfail that is waiting. */
  public static void premain(String folder, Instrumentation given) {
    instrumentation = given;
    Session.open(new File(folder));
    given.addTransformer(new Agent());
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (name == null) {
      return null;
    }
    try {
      Hooks.notice(name);
      byte[] hooked = Site.hook(name, bytes);
      if (hooked != null || loader == null || redefined != null) {
        return hooked;
      }
      return Recorder.instrument(loader, name, domain, bytes);
    } catch (RuntimeException | LinkageError trouble) {
      Session.giveUp("firstfail cannot read the class " + name + ": " + trouble);
      return null;
    }
  }

  /** Lets us reflect on a class of a named module, as JUnit's are on the module path. */
  static void open(Class<?> type) throws ReflectiveOperationException {
    Object module = Class.class.getMethod("getModule").invoke(type);
    Object ours = Class.class.getMethod("getModule").invoke(Agent.class);
    Object none = Collections.emptySet();
    Object nothing = Collections.emptyMap();
    Object opens =
        Collections.singletonMap(type.getPackage().getName(), Collections.singleton(ours));
    Reflect.find(Instrumentation.class.getMethods(), "redefineModule", 6)
        .invoke(instrumentation, module, none, nothing, opens, none, nothing);
  }
}
