import java.security.AccessControlContext;
import java.security.AccessControlException;
import java.security.AccessController;
import java.security.Permission;
import java.security.PrivilegedAction;
import java.util.PropertyPermission;
import javax.security.auth.Subject;

/** Checking permissions against the policy, with no security manager. */
@SuppressWarnings("removal")
final class Permissions {
  static final Permission GRANTED = new PropertyPermission("java.version", "read");
  static final Permission WITHHELD = new RuntimePermission("approve");

  static void testTheCallersDomainIsChecked() {
    AccessController.checkPermission(GRANTED);
    Check.raises(AccessControlException.class, () -> AccessController.checkPermission(WITHHELD));
  }

  static void testACapturedContextIsChecked() {
    AccessControlContext context = AccessController.getContext();
    context.checkPermission(GRANTED);
    Check.raises(AccessControlException.class, () -> context.checkPermission(WITHHELD));
  }

  static void testASubjectHasOnlyWhatThePolicyGives() {
    PrivilegedAction<Void> approve = () -> {
      AccessController.checkPermission(WITHHELD);
      return null;
    };
    Check.raises(AccessControlException.class, () -> Subject.doAsPrivileged(new Subject(), approve, null));
  }
}
