package insula.naming;

import insula.loaders.IndexedLoader;
import java.util.Hashtable;
import javax.naming.Context;
import javax.naming.Name;
import javax.naming.NamingException;
import javax.naming.NoInitialContextException;
import javax.naming.spi.InitialContextFactory;
import javax.naming.spi.ObjectFactory;

/** Gives each thread the names of the app whose loader is its context loader. */
public class ContextFactory implements InitialContextFactory, ObjectFactory {
  @Override
  public Context getInitialContext(Hashtable<?, ?> environment) throws NamingException {
    IndexedLoader loader = IndexedLoader.ofCurrentThread();
    if (loader == null) {
      throw new NoInitialContextException("The context loader of " + Thread.currentThread() + " is not an app's");
    }
    return new NameContext(Namespace.of(loader), "", environment);
  }

  @Override
  public Object getObjectInstance(Object url, Name name, Context parent, Hashtable<?, ?> environment)
      throws NamingException {
    Context root = getInitialContext(environment);
    return url == null ? root : url instanceof String text ? root.lookup(text) : null;
  }
}
