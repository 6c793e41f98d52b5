package insula.naming;

import java.util.ArrayList;
import java.util.Hashtable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import javax.naming.Binding;
import javax.naming.CompositeName;
import javax.naming.Context;
import javax.naming.ContextNotEmptyException;
import javax.naming.InitialContext;
import javax.naming.InvalidNameException;
import javax.naming.LinkLoopException;
import javax.naming.LinkRef;
import javax.naming.Name;
import javax.naming.NameAlreadyBoundException;
import javax.naming.NameClassPair;
import javax.naming.NameNotFoundException;
import javax.naming.NameParser;
import javax.naming.NamingEnumeration;
import javax.naming.NamingException;
import javax.naming.NotContextException;
import javax.naming.OperationNotSupportedException;
import javax.naming.Reference;
import javax.naming.spi.NamingManager;

/** The part of a Namespace below one name. An app may write everywhere but under java:comp (Jakarta EE 11, 5.3.4). */
public final class NameContext implements Context {
  private static final int MAX_LINKS = 16;

  private final Namespace names;
  private final String path;
  private final Hashtable<Object, Object> environment;

  NameContext(Namespace names, String path, Hashtable<?, ?> environment) {
    this.names = names;
    this.path = path;
    this.environment = environment == null ? new Hashtable<>() : new Hashtable<>(environment);
  }

  // --- Reading ---

  @Override
  public Object lookup(String name) throws NamingException {
    String full = Namespace.resolve(path, name);
    for (int links = 0; links < MAX_LINKS; links++) {
      if (!(bound(full) instanceof LinkRef link)) {
        return lookupFull(full);
      }
      full = Namespace.resolve("", link.getLinkName());
      if (full.contains(":") && !full.startsWith("java:")) {
        return new InitialContext(environment).lookup(link.getLinkName());
      }
    }
    throw new LinkLoopException(name + " leads through more than " + MAX_LINKS + " links");
  }

  @Override
  public Object lookupLink(String name) throws NamingException {
    return lookupFull(Namespace.resolve(path, name));
  }

  private Object lookupFull(String full) throws NamingException {
    Object value = bound(full);
    if (value == Namespace.CONTEXT) {
      return new NameContext(names, full, environment);
    } else if (value instanceof Namespace.Deferred deferred) {
      return deferred.get(full);
    } else if (value instanceof Reference && !(value instanceof LinkRef)) {
      Name name = new CompositeName(full);
      return new Namespace.Deferred(null, () -> NamingManager.getObjectInstance(value, name, this, environment))
          .get(full);
    }
    return value;
  }

  private Object bound(String full) throws NameNotFoundException {
    Object value = names.bindings.get(full);
    if (value == null) {
      throw new NameNotFoundException(full + " is not bound. Declare it under jndi in the app's configuration, or in "
          + "META-INF/context.xml.");
    }
    return value;
  }

  private Map<String, Object> children(String name) throws NamingException {
    String full = Namespace.resolve(path, name);
    if (bound(full) != Namespace.CONTEXT) {
      throw new NotContextException(full + " is not a context");
    }
    return names.childrenOf(full);
  }

  @Override
  public NamingEnumeration<NameClassPair> list(String name) throws NamingException {
    List<NameClassPair> pairs = new ArrayList<>();
    for (Map.Entry<String, Object> child : children(name).entrySet()) {
      Object value = child.getValue() == Namespace.CONTEXT ? this : child.getValue();
      String type = value instanceof Namespace.Deferred deferred ? deferred.type : value.getClass().getName();
      pairs.add(new NameClassPair(child.getKey(), type));
    }
    return new Listing<>(pairs.iterator());
  }

  @Override
  public NamingEnumeration<Binding> listBindings(String name) throws NamingException {
    List<Binding> bindings = new ArrayList<>();
    for (String child : children(name).keySet()) {
      bindings.add(new Binding(child, lookup(name + "/" + child)));
    }
    return new Listing<>(bindings.iterator());
  }

  private record Listing<T>(Iterator<T> items) implements NamingEnumeration<T> {
    @Override
    public boolean hasMore() {
      return items.hasNext();
    }

    @Override
    public boolean hasMoreElements() {
      return items.hasNext();
    }

    @Override
    public T next() {
      return items.next();
    }

    @Override
    public T nextElement() {
      return items.next();
    }

    @Override
    public void close() {}
  }

  // --- Writing ---

  private String writable(String name) throws NamingException {
    String full = Namespace.resolve(path, name);
    if (full.isEmpty() || full.equals("java:")) {
      throw new InvalidNameException("The name is empty");
    } else if ((full + "/").startsWith("java:comp/")) {
      throw new OperationNotSupportedException(full + " cannot be changed: java:comp is read-only");
    } else if (bound(Namespace.parentOf(full)) != Namespace.CONTEXT) {
      throw new NotContextException(Namespace.parentOf(full) + " is not a context");
    }
    return full;
  }

  @Override
  public void bind(String name, Object value) throws NamingException {
    if (names.bindings.putIfAbsent(writable(name), value) != null) {
      throw new NameAlreadyBoundException(name + " is bound already");
    }
  }

  @Override
  public void rebind(String name, Object value) throws NamingException {
    unbind(name);
    names.bindings.put(writable(name), value);
  }

  @Override
  public void unbind(String name) throws NamingException {
    String full = writable(name);
    if (!names.childrenOf(full).isEmpty()) {
      throw new ContextNotEmptyException(full + " is a context that is not empty");
    }
    names.bindings.remove(full);
  }

  @Override
  public void rename(String from, String to) throws NamingException {
    Object value = bound(writable(from));
    if (names.bindings.containsKey(writable(to))) {
      throw new NameAlreadyBoundException(to + " is bound already");
    }
    unbind(from);
    bind(to, value);
  }

  @Override
  public Context createSubcontext(String name) throws NamingException {
    bind(name, Namespace.CONTEXT);
    return (Context) lookup(name);
  }

  @Override
  public void destroySubcontext(String name) throws NamingException {
    if (names.bindings.getOrDefault(writable(name), Namespace.CONTEXT) != Namespace.CONTEXT) {
      throw new NotContextException(name + " is not a context");
    }
    unbind(name);
  }

  // --- The context itself ---

  @Override
  public NameParser getNameParser(String name) {
    return CompositeName::new;
  }

  @Override
  public String composeName(String name, String prefix) {
    return prefix.isEmpty() ? name : prefix + "/" + name;
  }

  @Override
  public String getNameInNamespace() {
    return path;
  }

  @Override
  public Object addToEnvironment(String name, Object value) {
    return environment.put(name, value);
  }

  @Override
  public Object removeFromEnvironment(String name) {
    return environment.remove(name);
  }

  @Override
  public Hashtable<?, ?> getEnvironment() {
    return new Hashtable<>(environment);
  }

  @Override
  public void close() {}

  // --- The same, by Name ---

  @Override
  public Object lookup(Name name) throws NamingException {
    return lookup(name.toString());
  }

  @Override
  public Object lookupLink(Name name) throws NamingException {
    return lookupLink(name.toString());
  }

  @Override
  public NamingEnumeration<NameClassPair> list(Name name) throws NamingException {
    return list(name.toString());
  }

  @Override
  public NamingEnumeration<Binding> listBindings(Name name) throws NamingException {
    return listBindings(name.toString());
  }

  @Override
  public void bind(Name name, Object value) throws NamingException {
    bind(name.toString(), value);
  }

  @Override
  public void rebind(Name name, Object value) throws NamingException {
    rebind(name.toString(), value);
  }

  @Override
  public void unbind(Name name) throws NamingException {
    unbind(name.toString());
  }

  @Override
  public void rename(Name from, Name to) throws NamingException {
    rename(from.toString(), to.toString());
  }

  @Override
  public Context createSubcontext(Name name) throws NamingException {
    return createSubcontext(name.toString());
  }

  @Override
  public void destroySubcontext(Name name) throws NamingException {
    destroySubcontext(name.toString());
  }

  @Override
  public NameParser getNameParser(Name name) {
    return getNameParser(name.toString());
  }

  @Override
  public Name composeName(Name name, Name prefix) throws NamingException {
    return ((Name) prefix.clone()).addAll(name);
  }
}
