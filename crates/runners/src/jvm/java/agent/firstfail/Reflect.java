package firstfail;

import java.lang.annotation.Annotation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Calls into classes that we were not compiled against. */
final class Reflect {
  private static final ClassValue<Map<String, Object>> MEMBERS =
      new ClassValue<Map<String, Object>>() {
        @Override
        protected Map<String, Object> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private Reflect() {}

  /** What the runner's own code threw while we stood in for its caller. */
  static final class Thrown extends RuntimeException {
    private static final long serialVersionUID = 1;

    Thrown(Throwable cause) {
      super(cause);
    }

    RuntimeException rethrow() {
      if (getCause() instanceof Error) {
        throw (Error) getCause();
      }
      return getCause() instanceof RuntimeException ? (RuntimeException) getCause() : this;
    }
  }

  /** Calls the public method that has this name and takes this many arguments. */
  static Object call(Object self, String name, Object... arguments) {
    Map<String, Object> members = MEMBERS.get(self.getClass());
    try {
      if (!members.containsKey(name)) {
        members.put(name, opened(find(self.getClass().getMethods(), name, arguments.length)));
      }
      return ((Method) members.get(name)).invoke(self, arguments);
    } catch (ReflectiveOperationException trouble) {
      throw new IllegalStateException(self.getClass().getName() + "." + name, trouble);
    }
  }

  /** Whether the object's own class has such a predicate, and it is true. */
  static boolean holds(Object self, String name) {
    try {
      return (boolean) opened(self.getClass().getDeclaredMethod(name)).invoke(self);
    } catch (NoSuchMethodException otherVersion) {
      return false;
    } catch (ReflectiveOperationException trouble) {
      throw new IllegalStateException(trouble);
    }
  }

  /** Calls a method on the runner's behalf. */
  static Object pass(Method method, Object self, Object... arguments) {
    try {
      return method.invoke(self, arguments);
    } catch (InvocationTargetException theirs) {
      throw new Thrown(theirs.getCause());
    } catch (IllegalAccessException trouble) {
      throw new IllegalStateException(trouble);
    }
  }

  /** Reads a field that the object's own class declares. */
  static Object get(Object self, String name) {
    Map<String, Object> members = MEMBERS.get(self.getClass());
    try {
      if (!members.containsKey(name)) {
        members.put(name, opened(self.getClass().getDeclaredField(name)));
      }
      return ((Field) members.get(name)).get(self);
    } catch (ReflectiveOperationException trouble) {
      throw new IllegalStateException(trouble);
    }
  }

  static Method find(Method[] methods, String name, int arguments) throws NoSuchMethodException {
    for (Method method : methods) {
      if (method.getName().equals(name) && method.getParameterCount() == arguments) {
        return method;
      }
    }
    throw new NoSuchMethodException(name);
  }

  private static <T extends AccessibleObject & Member> T opened(T member)
      throws ReflectiveOperationException {
    try {
      member.setAccessible(true);
    } catch (RuntimeException closed) {
      Agent.open(member.getDeclaringClass());
      member.setAccessible(true);
    }
    return member;
  }

  /** The class or its superclass that has this simple name, or null. */
  static Class<?> ancestor(Class<?> type, String name) {
    return type == null || type.getSimpleName().equals(name)
        ? type
        : ancestor(type.getSuperclass(), name);
  }

  /** The annotation of this type on an element or on one of its annotations, or null. */
  static Annotation annotation(AnnotatedElement element, String type) {
    for (Annotation direct : element.getAnnotations()) {
      if (direct.annotationType().getName().equals(type)) {
        return direct;
      }
      for (Annotation meta : direct.annotationType().getAnnotations()) {
        if (meta.annotationType().getName().equals(type)) {
          return meta;
        }
      }
    }
    return null;
  }
}
