package insula.servlet.tomcat;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Which clients a filter or a valve lets in. A denial wins; without a list of the allowed, all others are. */
public final class AddressRule {
  /** Anything else would be looked up as a host's name. */
  private static final Pattern LITERAL =
      Pattern.compile("((25[0-5]|2[0-4]\\d|1?\\d?\\d)(\\.(?!$)|$)){4}|\\p{XDigit}*:[\\p{XDigit}:.]*");

  public final int refusal;

  private final Predicate<String> allowed;
  private final Predicate<String> denied;

  /** The addresses are given as lists of CIDR blocks, or else as regular expressions. */
  public AddressRule(Settings settings, boolean asBlocks) {
    String allow = settings.text("allow", "");
    String deny = settings.text("deny", "");
    allowed = allow.isEmpty() ? address -> !deny.isEmpty() : asBlocks ? inBlocks(allow) : matching(allow);
    denied = asBlocks ? inBlocks(deny) : matching(deny);
    refusal = settings.number("denyStatus", 403);
  }

  public boolean admits(String address) {
    return !denied.test(address) && allowed.test(address);
  }

  static Predicate<String> matching(String expression) {
    return Pattern.compile(expression).asMatchPredicate();
  }

  static Predicate<String> inBlocks(String list) {
    Predicate<String> any = address -> false;
    for (String block : Settings.items(list)) {
      String[] parts = block.split("/", 2);
      byte[] base = bytesOf(parts[0]);
      int free = parts.length == 1       ? 0
          : parts[1].matches("\\d{1,3}") ? base.length * 8 - Integer.parseInt(parts[1])
                                         : -1;
      if (base.length == 0 || free < 0) {
        throw new IllegalArgumentException(block + " is not a block of addresses, such as 10.0.0.0/8");
      }
      any = any.or(address -> {
        byte[] bytes = bytesOf(address);
        return bytes.length == base.length && new BigInteger(1, bytes).xor(new BigInteger(1, base)).bitLength() <= free;
      });
    }
    return any;
  }

  /** None, if it is not an address. */
  private static byte[] bytesOf(String address) {
    try {
      return LITERAL.matcher(address).matches() ? InetAddress.getByName(address).getAddress() : new byte[0];
    } catch (UnknownHostException malformed) {
      return new byte[0];
    }
  }
}
