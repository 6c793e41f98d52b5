package insula.servlet;

import insula.servlet.http.Urls;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Asynchronous processing (Servlet 6.1, 2.3.3.3). The app's threads only record a wish; a worker carries it out, at
 * the end of the dispatch that is running or else when the exchange is woken.
 *
 * <pre>
 *   DISPATCHED --startAsync--> STARTED --complete--> COMPLETING --> DONE
 *       ^                         | dispatch
 *       +----- DISPATCHING <------+
 * </pre>
 */
public final class Async implements AsyncContext {
  enum Step { WAIT, DISPATCH, END }

  private enum State { DISPATCHED, STARTED, DISPATCHING, COMPLETING, DONE }

  private enum Notice { START, TIMEOUT, ERROR, COMPLETE }

  private record Subscription(AsyncListener listener, ServletRequest request, ServletResponse response) {}

  private static final long DEFAULT_TIMEOUT = 30_000;

  private final Call call;
  // All guarded by this.
  private List<Subscription> subscriptions = new ArrayList<>();
  private State state = State.DISPATCHED;
  private boolean onWorker = true;
  private boolean timerSet;
  private long timeout;
  private ServletRequest request;
  private ServletResponse response;
  private String defaultTarget;
  private Dispatcher target;
  private Throwable broken;

  Async(Call call) {
    this.call = call;
  }

  // --- For the call ---

  void begin(ServletRequest request, ServletResponse response, boolean supplied) {
    String here = supplied && request instanceof HttpServletRequest http ? targetOf(http)
                                                                         : Urls.encodePath(call.lastByContainer.path);
    List<Subscription> earlier;
    synchronized (this) {
      if (state != State.DISPATCHED) {
        throw new IllegalStateException("Asynchronous processing has already been started");
      }
      state = State.STARTED;
      timeout = DEFAULT_TIMEOUT;
      timerSet = false;
      this.request = request;
      this.response = response;
      defaultTarget = here;
      earlier = subscriptions;
      subscriptions = new ArrayList<>();
    }
    tell(earlier, Notice.START, null);
  }

  /** The parameters that a forward has added belong to the request that the app supplies. */
  private String targetOf(HttpServletRequest request) {
    Dispatch running = call.request.dispatch;
    boolean addsQuery = running.type == DispatcherType.FORWARD && running.addedQuery != null;
    return Urls.encodePath(request.getServletPath() + (request.getPathInfo() == null ? "" : request.getPathInfo()))
        + (addsQuery ? "?" + running.addedQuery : "");
  }

  /** A wish made during a dispatch takes effect only when that has returned. */
  synchronized boolean isStarted() {
    return state == State.STARTED || onWorker && (state == State.DISPATCHING || state == State.COMPLETING);
  }

  /** Whether the app has asked neither to complete nor to dispatch. */
  synchronized boolean isOpen() {
    return state == State.STARTED;
  }

  /** A worker has the call again. Returns the failure that it was woken for, if any. */
  synchronized Throwable takeOver() {
    onWorker = true;
    Throwable failure = state == State.STARTED ? broken : null;
    broken = null;
    return failure;
  }

  /** What the worker is to do now. After WAIT it must leave the call alone. */
  synchronized Step next(boolean errorSent) {
    if (state == State.STARTED && !errorSent) {
      onWorker = false;
      if (!timerSet) {
        timerSet = true;
        call.exchange.setTimeout(timeout);
      }
      return Step.WAIT;
    }
    call.exchange.setTimeout(0);
    state = state == State.DISPATCHING ? State.DISPATCHED : State.DONE;
    return state == State.DISPATCHED ? Step.DISPATCH : Step.END;
  }

  void runDispatch() throws ServletException, IOException {
    call.request.describeForAsyncDispatch();
    target.run(call, DispatcherType.ASYNC, request, response);
  }

  /** Has a worker deal with a failure on another thread. Returns false if it comes too late for that. */
  synchronized boolean report(Throwable failure) {
    if (state != State.STARTED || broken != null) {
      return false;
    }
    broken = failure;
    call.exchange.wake();
    return true;
  }

  /** Returns whether the app has dealt with it, by complete or dispatch. */
  boolean offerTimeout() {
    if (isOpen()) {
      tell(snapshot(), Notice.TIMEOUT, null);
    }
    return !isOpen();
  }

  /** Returns whether a listener has dealt with it. The failure overrides what the app had asked for before. */
  boolean offerFailure(Throwable failure) {
    synchronized (this) {
      state = State.STARTED;
    }
    tell(snapshot(), Notice.ERROR, failure);
    return !isOpen();
  }

  synchronized void completeUnlessDispatched() {
    if (state == State.STARTED) {
      state = State.COMPLETING;
    }
  }

  void finish() {
    List<Subscription> last;
    synchronized (this) {
      state = State.DONE;
      last = subscriptions;
      subscriptions = new ArrayList<>();
    }
    tell(last, Notice.COMPLETE, null);
    for (Subscription each : last) {
      call.app.instances.destroy(each.listener);
    }
  }

  // --- For the app ---

  /** One that comes too late does nothing: it may be racing the timeout, which the app cannot help. */
  @Override
  public synchronized void complete() {
    if (state == State.DISPATCHING) {
      throw new IllegalStateException("The request has already been dispatched");
    }
    if (state == State.STARTED) {
      wish(State.COMPLETING);
    }
  }

  @Override
  public synchronized void dispatch() {
    dispatch(defaultTarget);
  }

  @Override
  public void dispatch(String path) {
    dispatch(call.app.context, path);
  }

  @Override
  public synchronized void dispatch(ServletContext context, String path) {
    checkStarted();
    if (!(context.getRequestDispatcher(path) instanceof Dispatcher found)) {
      throw new IllegalArgumentException("There is nothing to dispatch to at " + path);
    }
    target = found;
    wish(State.DISPATCHING);
  }

  @Override
  public void start(Runnable task) {
    checkNotDone();
    call.app.host.submit(0, new Runnable() {
      @Override
      public void run() {
        try {
          task.run();
        } catch (RuntimeException | Error failure) {
          if (!report(failure)) {
            throw failure;
          }
        }
      }
    });
  }

  @Override
  public synchronized ServletRequest getRequest() {
    checkNotDone();
    return request;
  }

  @Override
  public synchronized ServletResponse getResponse() {
    checkNotDone();
    return response;
  }

  @Override
  public synchronized boolean hasOriginalRequestAndResponse() {
    return request == call.request && response == call.response;
  }

  @Override
  public synchronized void addListener(AsyncListener listener) {
    addListener(listener, null, null);
  }

  @Override
  public synchronized void addListener(AsyncListener listener, ServletRequest request, ServletResponse response) {
    checkNotDone();
    subscriptions.add(new Subscription(listener, request, response));
  }

  @Override
  public <T extends AsyncListener> T createListener(Class<T> type) throws ServletException {
    return call.app.instances.create(type);
  }

  @Override
  public synchronized void setTimeout(long millis) {
    timeout = millis;
    if (timerSet && state == State.STARTED) {
      call.exchange.setTimeout(millis);
    }
  }

  @Override
  public synchronized long getTimeout() {
    return timeout;
  }

  private void wish(State next) {
    state = next;
    if (!onWorker) {
      call.exchange.wake();
    }
  }

  private void checkStarted() {
    if (state != State.STARTED) {
      throw new IllegalStateException("The request has already been completed or dispatched");
    }
  }

  /** Asks the response and not the state, so that onComplete listeners still see the request. */
  private void checkNotDone() {
    if (call.response.body.ended) {
      throw new IllegalStateException("The request has been completed");
    }
  }

  private synchronized List<Subscription> snapshot() {
    return new ArrayList<>(subscriptions);
  }

  private void tell(List<Subscription> audience, Notice notice, Throwable failure) {
    for (Subscription each : audience) {
      AsyncEvent event = new AsyncEvent(this, each.request, each.response, failure);
      try {
        switch (notice) {
          case START -> each.listener.onStartAsync(event);
          case TIMEOUT -> each.listener.onTimeout(event);
          case ERROR -> each.listener.onError(event);
          case COMPLETE -> each.listener.onComplete(event);
        }
      } catch (Throwable thrown) {
        call.app.host.error("The AsyncListener " + each.listener.getClass().getName() + " failed", thrown);
      }
    }
  }
}
