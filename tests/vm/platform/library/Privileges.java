import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.Permissions;
import java.security.PrivilegedAction;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.PropertyPermission;
import java.util.Set;
import javax.security.auth.Subject;
import javax.security.auth.x500.X500Principal;

/** Access control contexts: from the stack, from doPrivileged, and inherited by a thread. */
@SuppressWarnings("removal")
public class Privileges {
  static class Manager extends SecurityManager {
    Class<?>[] getStackClasses() { return getClassContext(); }
  }

  static String describeReadPermission(String property) {
    try {
      AccessController.checkPermission(new PropertyPermission(property, "read"));
      return "may read " + property;
    } catch (SecurityException e) {
      return "may not read " + property;
    }
  }

  static String getPrincipalName() {
    Subject subject = Subject.getSubject(AccessController.getContext());
    return subject == null ? "nobody" : subject.getPrincipals().iterator().next().getName();
  }

  public static void main(String[] args) throws Exception {
    System.out.println(Arrays.toString(new Manager().getStackClasses()));
    System.out.println(describeReadPermission("java.version") + ", " + describeReadPermission("user.home"));

    var emptyContext = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, new Permissions())});
    PrivilegedAction<String> read = () -> describeReadPermission("java.version");
    System.out.println("limited: " + AccessController.doPrivileged(read, emptyContext));
    PrivilegedAction<String> nested = () -> AccessController.doPrivileged(read) + ", then " + read.run();
    System.out.println("nested: " + AccessController.doPrivileged(nested, emptyContext));
    try {
      AccessController.doPrivileged((PrivilegedExceptionAction<?>) () -> { throw new Exception("checked"); },
          emptyContext);
    } catch (PrivilegedActionException e) {
      System.out.println(e.getCause().getMessage() + ", then " + read.run());
    }

    Subject subject = new Subject(true, Set.of(new X500Principal("CN=student")), Set.of(), Set.of());
    Subject.doAs(subject, (PrivilegedExceptionAction<?>) () -> {
      System.gc();
      System.out.println(getPrincipalName());
      Thread childThread = new Thread(() -> System.out.println("inherited " + getPrincipalName()));
      childThread.start();
      childThread.join();
      return null;
    });
    System.out.println(getPrincipalName());

    System.setSecurityManager(new SecurityManager());
    try {
      System.getProperty("user.home");
    } catch (SecurityException e) {
      System.out.println(e.getMessage());
    }
  }
}
