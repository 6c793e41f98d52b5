package insula.servlet;

import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Resource;
import jakarta.servlet.ServletException;
import java.lang.annotation.Annotation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.naming.InitialContext;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;

/** Makes, injects and destroys the objects of an app that the container manages (Servlet 6.1, 15.5). */
public final class Instances {
  /** {@code target} is a field or a setter. */
  private record Injection(AccessibleObject target, Class<?> type, String name) {}

  /** What a class asks for, its superclasses first. */
  private record Plan(List<Injection> injections, List<AccessibleObject> forBeans, List<Method> postConstruct,
      List<Method> preDestroy) {}

  interface Ending {
    void run() throws ServletException;
  }

  /** Off if the descriptor is complete. */
  boolean readsAnnotations = true;
  // What the descriptor says: names of the environment by "class/property", and names of methods by class.
  final Map<String, String> injectionTargets = new HashMap<>();
  final Map<String, String> postConstruct = new HashMap<>();
  final Map<String, String> preDestroy = new HashMap<>();

  private final WebApp app;
  private final Map<Class<?>, Plan> plans = new ConcurrentHashMap<>();
  private final Map<Object, Ending> awaitingDestroy = Collections.synchronizedMap(new IdentityHashMap<>());

  Instances(WebApp app) {
    this.app = app;
  }

  /** Constructs and prepares. */
  public <T> T create(Class<T> type) throws ServletException {
    T instance = construct(type);
    prepare(instance);
    return instance;
  }

  /** Injects its resources and beans, then calls its PostConstruct methods. */
  public void prepare(Object instance) throws ServletException {
    Plan plan = planFor(instance.getClass());
    for (Injection injection : plan.injections) {
      Environment.inject(instance, injection);
    }
    Beans beans = plan.forBeans.isEmpty() ? null : Beans.of(app.context);
    Ending release = beans == null ? null : beans.inject(instance);
    for (Method method : plan.postConstruct) {
      invoke(method, instance);
    }
    if (!plan.preDestroy.isEmpty() || release != null) {
      awaitingDestroy.put(instance, () -> {
        for (Method method : plan.preDestroy) {
          invoke(method, instance);
        }
        if (release != null) {
          release.run();
        }
      });
    }
  }

  /** Calls its PreDestroy methods, once, and only if it was prepared here. What they throw is logged. */
  public void destroy(Object instance) {
    Ending ending = awaitingDestroy.remove(instance);
    try {
      if (ending != null) {
        ending.run();
      }
    } catch (ServletException failure) {
      app.host.error(failure.getMessage(), failure.getCause());
    }
  }

  void destroyRemaining() {
    for (Object instance : awaitingDestroy.keySet().toArray()) {
      destroy(instance);
    }
  }

  static <T> T construct(Class<T> type) throws ServletException {
    try {
      return type.getConstructor().newInstance();
    } catch (InvocationTargetException thrown) {
      throw new ServletException("The constructor of " + type.getName() + " failed", thrown.getCause());
    } catch (ReflectiveOperationException unusable) {
      throw new ServletException(
          type.getName() + " must be a public, concrete class with a public constructor without parameters", unusable);
    }
  }

  private Plan planFor(Class<?> type) {
    Plan plan = plans.get(type);
    if (plan == null) {
      plan = new Plan(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
      addToPlan(plan, type);
      plans.put(type, plan);
    }
    return plan;
  }

  private void addToPlan(Plan plan, Class<?> type) {
    if (type.getClassLoader() == null || type.getName().startsWith("jakarta.servlet.")) {
      return;
    }
    addToPlan(plan, type.getSuperclass());
    try {
      for (Field field : type.getDeclaredFields()) {
        addIfForBeans(plan, field);
        addInjection(plan, field, field.getType(), type.getName() + "/" + field.getName());
      }
      for (Method method : type.getDeclaredMethods()) {
        String name = method.getName();
        addIfForBeans(plan, method);
        if (method.isBridge()) {
          continue;
        } else if (method.getParameterCount() == 0) {
          addCallback(plan.postConstruct, method, PostConstruct.class, postConstruct);
          addCallback(plan.preDestroy, method, PreDestroy.class, preDestroy);
        } else if (method.getParameterCount() == 1 && name.length() > 3 && name.startsWith("set")) {
          String property = Character.toLowerCase(name.charAt(3)) + name.substring(4);
          addInjection(plan, method, method.getParameterTypes()[0], type.getName() + "/" + property);
        }
      }
    } catch (LinkageError incomplete) {
      app.host.log(Host.Level.WARNING,
          "@Resource, @PostConstruct and @PreDestroy in " + type.getName() + " have no effect: " + incomplete);
    }
  }

  private static void addIfForBeans(Plan plan, AccessibleObject member) {
    for (Annotation mark : member.getDeclaredAnnotations()) {
      if (mark.annotationType().getName().equals("jakarta.inject.Inject")) {
        plan.forBeans.add(member);
      }
    }
  }

  private void addInjection(Plan plan, AccessibleObject target, Class<?> type, String defaultName) {
    String name = injectionTargets.get(defaultName);
    Resource resource = name == null && readsAnnotations ? target.getAnnotation(Resource.class) : null;
    if (resource != null) {
      name = !resource.lookup().isEmpty() ? resource.lookup()
          : resource.name().isEmpty()     ? defaultName
                                          : resource.name();
    }
    if (name != null) {
      target.setAccessible(true);
      plan.injections.add(new Injection(target, type, name.startsWith("java:") ? name : "java:comp/env/" + name));
    }
  }

  /** A method that overrides a callback takes its place, and is called only if it is one itself. */
  private void addCallback(
      List<Method> callbacks, Method method, Class<? extends Annotation> mark, Map<String, String> declared) {
    for (int i = callbacks.size() - 1; i >= 0; i--) {
      if (callbacks.get(i).getName().equals(method.getName()) && !Modifier.isPrivate(callbacks.get(i).getModifiers())) {
        callbacks.remove(i);
      }
    }
    String named = declared.get(method.getDeclaringClass().getName());
    if (named != null ? named.equals(method.getName()) : readsAnnotations && method.isAnnotationPresent(mark)) {
      method.setAccessible(true);
      callbacks.add(method);
    }
  }

  private static void invoke(Method method, Object instance, Object... arguments) throws ServletException {
    try {
      method.invoke(instance, arguments);
    } catch (ReflectiveOperationException failure) {
      throw new ServletException(method.getDeclaringClass().getName() + "." + method.getName() + " failed",
          failure instanceof InvocationTargetException ? failure.getCause() : failure);
    }
  }

  /** A class of its own, so that an app without resources loads nothing of JNDI. */
  private static final class Environment {
    static void inject(Object instance, Injection injection) throws ServletException {
      try {
        Object value = new InitialContext().lookup(injection.name);
        if (injection.target instanceof Field field) {
          field.set(instance, value);
        } else {
          invoke((Method) injection.target, instance, value);
        }
      } catch (NamingException | IllegalAccessException | IllegalArgumentException failure) {
        // A simple entry that has been given no value leaves the default in the code (Jakarta EE 11, 5.4.1.3).
        if (!(failure instanceof NameNotFoundException && isSimple(injection.type))) {
          throw new ServletException(
              "The resource " + injection.name + " cannot be injected into " + injection.target, failure);
        }
      }
    }

    private static boolean isSimple(Class<?> type) {
      return type.isPrimitive() || type.isEnum() || Number.class.isAssignableFrom(type)
          || List.of(String.class, Boolean.class, Character.class, Class.class).contains(type);
    }
  }
}
