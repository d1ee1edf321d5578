package firstfail;

/** What the hooked methods call. Trouble in here ends our part in the run, and never a test. */
public final class Hooks {
  private static final String SUREFIRE = "org/apache/maven/surefire/";
  private static final String GRADLE = "org/gradle/api/internal/tasks/testing/";

  private static volatile boolean isJunit4Provider;

  private Hooks() {}

  /** Some classes tell, by being loaded, what kind of run this is. */
  static void notice(String name) {
    switch (name) {
      case SUREFIRE + "junit4/JUnit4Provider":
        isJunit4Provider = true;
        break;
      case SUREFIRE + "testng/TestNGProvider":
      case GRADLE + "testng/TestNGTestClassProcessor":
      case GRADLE + "testng/TestNGTestDefinitionProcessor":
        Session.giveUp("TestNG cannot be controlled");
        break;
      case SUREFIRE + "junitcore/JUnitCoreProvider":
        Session.giveUp("Surefire's junit47 provider cannot be controlled");
        break;
      case SUREFIRE + "junit/JUnit3Provider":
        Session.giveUp("JUnit 3 can be controlled only under JUnit 4");
        break;
      case "org/springframework/test/context/TestContextManager":
      case "io/quarkus/test/junit/QuarkusTestExtension":
        Recorder.isSetUpShared = true;
        break;
      default:
        break;
    }
  }

  /** Before a method without a value; whether to call it. */
  public static boolean enter(int site, Object self, Object argument) {
    try {
      return Session.hasGivenUp() || enter(Site.ALL[site], self, argument);
    } catch (Reflect.Thrown theirs) {
      throw theirs.rethrow();
    } catch (RuntimeException | LinkageError trouble) {
      giveUp(trouble);
      return true;
    }
  }

  private static boolean enter(Site site, Object self, Object argument) {
    switch (site) {
      case ENGINE:
        Platform.start(self, argument);
        return true;
      case ENGINE_TASK:
        return Platform.mayRun(Reflect.get(self, "testDescriptor"));
      case VINTAGE_CLASS:
        return Platform.mayRun(argument);
      case RUNNER:
      case OLD_RUNNER:
        return Junit4.startRunner(self, argument);
      case SUREFIRE_CLASS:
        return Junit4Classes.start(Junit4Classes.remember((Class<?>) argument));
      case GRADLE_CLASS:
        return Junit4Classes.offer(self, argument);
      case GRADLE_END:
        Junit4Classes.runOffered(self);
        return true;
      default:
        Junit4.hear(site, self, argument);
        return true;
    }
  }

  /** After a method without a value. */
  public static void exit(int site, Object self, Object argument) {
    try {
      if (Site.ALL[site] == Site.ENGINE) {
        Platform.finish(argument);
      } else if (Site.ALL[site] == Site.SUREFIRE_CLASS || Site.ALL[site] == Site.GRADLE_CLASS) {
        Junit4.finishClass();
      }
    } catch (RuntimeException | LinkageError trouble) {
      giveUp(trouble);
    }
  }

  /** After a method with a value; what it is to return. */
  public static Object result(int site, Object self, Object value) {
    try {
      return Session.hasGivenUp() ? value : result(Site.ALL[site], self, value);
    } catch (RuntimeException | LinkageError trouble) {
      giveUp(trouble);
      return value;
    }
  }

  private static Object result(Site site, Object self, Object value) {
    switch (site) {
      case ENGINE_LISTENER:
        return Platform.listener(self, value);
      case RUNNER_CHILDREN:
        return Junit4.children(self, value);
      case SUREFIRE_REQUEST:
        Run.retries = value == null ? 0 : (int) Reflect.call(value, "getRerunFailingTestsCount");
        return value;
      case SUREFIRE_CLASSES:
        return isJunit4Provider ? Junit4Classes.order(value) : value;
      case SUREFIRE_SCAN:
        // From Surefire 3.6.1, where a project has only JUnit 4.
        return Reflect.holds(self, "runsOneClassAtATime") ? Junit4Classes.order(value) : value;
      default:
        // Surefire runs `ps` to see whether Maven is still there.
        if (!Thread.currentThread().getName().startsWith("surefire-")) {
          Run.loseTrack();
        }
        return value;
    }
  }

  static void giveUp(Throwable trouble) {
    Session.giveUp("this version of JUnit or of the build tool is not supported: " + trouble);
  }
}
