package lib;

/** The tests make variants of this class by replacing its text, and its name. */
public class Mark {
  @Override
  public String toString() {
    return "original";
  }
}
