import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** A running daemon thread whose failure becomes that of whoever waits for it. */
public final class Worker extends Thread {
  private final Check.Action action;
  private Throwable failure;

  private Worker(long stackSize, Check.Action action) {
    super(null, null, "worker", stackSize);
    this.action = action;
    setDaemon(true);
    start();
  }

  public static Worker start(Check.Action action) {
    return new Worker(0, action);
  }

  public static Worker withStack(long bytes, Check.Action action) {
    return new Worker(bytes, action);
  }

  /** Runs an action for each index below `count`, all at once. */
  public static void inParallel(int count, IntFunction<Check.Action> actions) throws InterruptedException {
    List<Worker> workers = new ArrayList<>();
    for (int i = 0; i < count; i++) workers.add(start(actions.apply(i)));
    for (Worker worker : workers) worker.finish();
  }

  @Override
  public void run() {
    try {
      action.run();
    } catch (Throwable thrown) {
      failure = thrown;
    }
  }

  public Worker reach(State state) throws InterruptedException {
    Check.eventually(() -> getState() == state);
    return this;
  }

  public void finish() throws InterruptedException {
    join();
    if (failure != null)
      throw new AssertionError("a worker failed", failure);
  }
}
