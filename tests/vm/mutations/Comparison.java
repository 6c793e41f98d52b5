import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Runs the same {@link Trials} on the VM that runs this program, HotSpot, and on Insula, and lists where they differ.
 *
 * <p>Arguments: the folder of Insula's libjvm.so, then those of Trials. The status is 1 if Insula refuses a class that
 * HotSpot accepts, or accepts one that HotSpot finds unsafe.
 */
final class Comparison {
  private record Result(String subject, String outcome, List<String> loaded, String message) {
    static Result parse(String line) {
      String[] fields = line.split("\t", -1);
      return new Result(fields[0], fields[1], List.of(fields[2].split("\\+")), fields[3]);
    }

    boolean accepted() {
      return outcome.equals("accepted");
    }
  }

  private Comparison() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    List<String> arguments = List.of(args).subList(1, args.length);
    String launcher = System.getProperty("java.home") + "/bin/java";
    List<Result> expected = runTrials(List.of(launcher), arguments);
    List<Result> actual = runTrials(List.of(launcher, "-XXaltjvm=" + args[0]), arguments);

    Map<String, Integer> counts = new TreeMap<>();
    int wrong = 0;
    for (int i = 0; i < expected.size(); i++) {
      Result hotSpot = expected.get(i);
      Result insula = actual.get(i);
      String difference = difference(hotSpot, insula);
      counts.merge(difference == null ? "same: " + insula.outcome() : "differs: " + difference, 1, Integer::sum);
      if (difference == null)
        continue;
      System.out.printf("%s: %s%n  HotSpot: %s %s%n  Insula:  %s %s%n", hotSpot.subject(), difference,
          hotSpot.message(), hotSpot.loaded(), insula.message(), insula.loaded());
      // Inference needs no class to merge two types, so it may not notice that one is missing.
      if (hotSpot.accepted() != insula.accepted() && !hotSpot.outcome().equals("NoClassDefFoundError"))
        wrong++;
    }
    counts.forEach((kind, count) -> System.out.printf("%7d  %s%n", count, kind));
    System.out.printf("%d passed, %d failed%n", expected.size() - wrong, wrong);
    System.exit(wrong == 0 ? 0 : 1);
  }

  /** Null if there is none. */
  private static String difference(Result hotSpot, Result insula) {
    if (!hotSpot.outcome().equals(insula.outcome())) {
      return hotSpot.outcome() + " on HotSpot, " + insula.outcome() + " on Insula";
    }
    if (!hotSpot.accepted() || hotSpot.loaded().equals(insula.loaded()))
      return null;
    if (!hotSpot.loaded().containsAll(insula.loaded()))
      return "accepted, but Insula loads other classes";
    boolean fewer = !Set.copyOf(insula.loaded()).containsAll(hotSpot.loaded());
    return fewer ? "accepted, but Insula loads fewer classes" : "accepted, but Insula loads in another order";
  }

  private static List<Result> runTrials(List<String> launcher, List<String> arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(launcher);
    command.addAll(List.of("-Xmx512m", "-cp", System.getProperty("java.class.path"), "Trials"));
    command.addAll(arguments);
    Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try (BufferedReader output = process.inputReader()) {
      List<Result> results = output.lines().map(Result::parse).toList();
      if (process.waitFor() != 0)
        throw new IOException(launcher + " failed after " + results.size() + " trials");
      return results;
    }
  }
}
