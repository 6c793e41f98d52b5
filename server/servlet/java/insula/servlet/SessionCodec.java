package insula.servlet;

import static insula.servlet.SessionImage.ATTRIBUTES;
import static insula.servlet.SessionImage.SEPARATOR;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Turns sessions into images and back. Each attribute has a stream of its own, so that one that fails takes no other
 * with it. Attributes that share objects share a stream, so that they still do afterwards.
 */
final class SessionCodec {
  /** How often an attribute is tried that another request is changing. */
  private static final int ATTEMPTS = 5;
  private static final int MAX_COMPLAINTS = 100;

  /** Attributes by name, their stream, and the objects in it whose identity may matter. */
  private record Group(TreeMap<String, Object> attributes, byte[] bytes, Set<Object> objects) {}

  private final WebApp app;
  private final Set<String> complainedOf = ConcurrentHashMap.newKeySet();

  SessionCodec(WebApp app) {
    this.app = app;
  }

  /** The attributes that a field holds. */
  static List<String> namesIn(String field) {
    List<String> parts = List.of(field.split(SEPARATOR, -1));
    return parts.subList(1, parts.size());
  }

  SessionImage encode(Session session) {
    SessionImage image = new SessionImage();
    image.setNumber(SessionImage.CREATED, session.created);
    image.setNumber(SessionImage.ACCESSED, System.currentTimeMillis() - session.idleMillis());
    image.setNumber(SessionImage.MAX_IDLE, session.getMaxInactiveInterval());
    if (!session.notes.isEmpty()) {
      image.fields().put(SessionImage.NOTES, write(new TreeMap<>(session.notes)).bytes);
    }
    List<Group> groups = new ArrayList<>();
    for (Map.Entry<String, Object> attribute : session.attributes.entrySet()) {
      add(groups, write(new TreeMap<>(Map.of(attribute.getKey(), attribute.getValue()))));
    }
    for (Group group : groups) {
      image.fields().put(ATTRIBUTES + SEPARATOR + String.join(SEPARATOR, group.attributes.keySet()), group.bytes);
    }
    return image;
  }

  /** Makes a session that is as {@code before} says, as {@code after} says. What is the same in both is left alone. */
  void update(Session session, SessionImage before, SessionImage after) {
    session.accessedAt(after.number(SessionImage.ACCESSED));
    List<String> stale = new ArrayList<>();
    Map<String, Object> arrived = new TreeMap<>();
    for (String field : after.changesSince(before)) {
      byte[] bytes = after.fields().get(field);
      if (field.equals(SessionImage.MAX_IDLE)) {
        session.setMaxInactiveInterval((int) after.number(field));
      } else if (field.equals(SessionImage.NOTES)) {
        Map<String, String> notes = read(field, bytes);
        session.notes.putAll(notes);
        session.notes.keySet().retainAll(notes.keySet());
      } else if (field.startsWith(ATTRIBUTES)) {
        stale.addAll(namesIn(field));
        arrived.putAll(read(field, bytes));
      }
    }
    // In this order, a request that is running never misses an attribute that stays.
    session.attributes.putAll(arrived);
    stale.removeAll(arrived.keySet());
    session.attributes.keySet().removeAll(stale);
    session.announceMove(arrived.values(), true);
  }

  private void add(List<Group> groups, Group alone) {
    if (alone == null) {
      return;
    }
    TreeMap<String, Object> together = new TreeMap<>(alone.attributes);
    for (int i = groups.size() - 1; i >= 0; i--) {
      if (!Collections.disjoint(groups.get(i).objects, alone.objects)) {
        together.putAll(groups.remove(i).attributes);
      }
    }
    Group group = together.size() == 1 ? alone : write(together);
    if (group != null) {
      groups.add(group);
    }
  }

  /** Null if they cannot be serialized. */
  private Group write(TreeMap<String, Object> attributes) {
    for (int attempt = 1;; attempt++) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (Tracing out = new Tracing(bytes)) {
        out.writeInt(attributes.size());
        for (Map.Entry<String, Object> attribute : attributes.entrySet()) {
          out.writeObject(attribute.getKey());
          out.writeObject(attribute.getValue());
        }
        out.flush();
        return new Group(attributes, bytes.toByteArray(), out.objects);
      } catch (IOException | RuntimeException | LinkageError | StackOverflowError failure) {
        if (!(failure instanceof ConcurrentModificationException) || attempt == ATTEMPTS) {
          complain(attributes.keySet(), "serialized", failure);
          return null;
        }
      }
    }
  }

  /** Empty if {@code bytes} is null or cannot be deserialized. */
  @SuppressWarnings("unchecked")
  private <T> Map<String, T> read(String field, byte[] bytes) {
    if (bytes == null) {
      return Map.of();
    }
    try (ObjectInputStream in = new Resolving(bytes)) {
      Map<String, T> attributes = new TreeMap<>();
      for (int left = in.readInt(); left > 0; left--) {
        attributes.put((String) in.readObject(), (T) in.readObject());
      }
      attributes.values().removeAll(Collections.singleton(null));
      return attributes;
    } catch (IOException | ClassNotFoundException | RuntimeException | LinkageError | StackOverflowError failure) {
      complain(namesIn(field), "read by this version", failure);
      return Map.of();
    }
  }

  /** Once for each attribute, however many sessions have it. */
  private void complain(Collection<String> names, String step, Throwable failure) {
    for (String name : names) {
      if (complainedOf.size() < MAX_COMPLAINTS && complainedOf.add(step + name)) {
        app.host.log(Host.Level.WARNING,
            "the session attribute \"" + name + "\" does not move with its session, as it cannot be " + step + ": "
                + failure);
      }
    }
  }

  private static final class Tracing extends ObjectOutputStream {
    final Set<Object> objects = Collections.newSetFromMap(new IdentityHashMap<>());

    Tracing(OutputStream out) throws IOException {
      super(out);
      enableReplaceObject(true);
    }

    /** The JDK's values, constants and immutable empty collections are shared all over, and nobody relies on that. */
    @Override
    protected Object replaceObject(Object object) {
      boolean isOfApp = object.getClass().getClassLoader() != null && !(object instanceof Enum<?>);
      boolean isContainer = object instanceof Collection<?> || object instanceof Map < ?, ? > ;
      if (isOfApp || isContainer && Modifier.isPublic(object.getClass().getModifiers())) {
        objects.add(object);
      }
      return object;
    }
  }

  /** Finds classes as the app does. The stream's own choice would be the engine's loader. */
  private final class Resolving extends ObjectInputStream {
    Resolving(byte[] bytes) throws IOException {
      super(new ByteArrayInputStream(bytes));
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass description) throws IOException, ClassNotFoundException {
      try {
        return Class.forName(description.getName(), false, app.loader);
      } catch (ClassNotFoundException primitiveOrOurs) {
        return super.resolveClass(description);
      }
    }

    @Override
    @SuppressWarnings("deprecation")
    protected Class<?> resolveProxyClass(String[] names) throws ClassNotFoundException {
      Class<?>[] interfaces = new Class<?>[names.length];
      for (int i = 0; i < names.length; i++) {
        interfaces[i] = Class.forName(names[i], false, app.loader);
      }
      return Proxy.getProxyClass(app.loader, interfaces);
    }
  }
}
