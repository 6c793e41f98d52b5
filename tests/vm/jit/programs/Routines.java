// flags: -XX:BaselineThreshold=1
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The hand-written routines against plain loops and published vectors, at every length around their block sizes. */
final class Routines {
  private static final int LONGEST = 300;
  private static final HexFormat HEX = HexFormat.of();
  private static final Random RANDOM = new Random(1);

  static byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  static char[] text(int length, int highest) {
    char[] text = new char[length];
    for (int i = 0; i < length; i++) text[i] = (char) (highest - RANDOM.nextInt(3));
    return text;
  }

  static void testCopiesAndFills() {
    for (int length = 0; length < LONGEST; length++) {
      long[] numbers = new long[length + 2];
      Arrays.fill(numbers, 1, length + 1, -5L);
      System.arraycopy(numbers, 0, numbers, 1, length + 1);
      for (int i = 0; i < numbers.length; i++) Check.equal(i < 2 ? 0L : -5L, numbers[i]);
      char[] letters = new char[length];
      Arrays.fill(letters, '\u1234');
      for (char letter : letters) Check.equal('\u1234', letter);
    }
  }

  static void testBadArgumentsThrowAsTheyShould() {
    int[] four = new int[4];
    for (int round = 0; round < 3; round++) {
      Check.raises(NullPointerException.class, () -> System.arraycopy(null, 0, four, 0, 0));
      Check.raises(ArrayStoreException.class, () -> System.arraycopy(new long[4], 0, four, 0, 0));
      Check.raises(ArrayStoreException.class, () -> System.arraycopy(four, 0, new Object(), 0, 0));
      Check.raises(ArrayStoreException.class, () -> System.arraycopy(new Object[] {1}, 0, new String[1], 0, 1));
      Check.raises(ArrayIndexOutOfBoundsException.class, () -> System.arraycopy(four, 1, four, 0, Integer.MAX_VALUE));
      Check.raises(ArrayIndexOutOfBoundsException.class, () -> System.arraycopy(four, 0, four, 5, 0));
      Check.raises(ArrayIndexOutOfBoundsException.class, () -> Arrays.fill(four, 0, 5, 1));
      Check.raises(IllegalArgumentException.class, () -> Arrays.fill(four, 3, 2, 1));
      Check.raises(NullPointerException.class, () -> Arrays.fill((byte[]) null, (byte) 1));
    }
  }

  static void testMismatchesAndHashes() {
    for (int length = 1; length < 2 * LONGEST; length++) {
      byte[] first = bytes(length);
      byte[] second = first.clone();
      Check.equal(-1, Arrays.mismatch(first, second));
      int changed = RANDOM.nextInt(length);
      second[changed]++;
      Check.equal(changed, Arrays.mismatch(first, second));
      Check.equal(0, Arrays.mismatch(first, changed, length, second, changed, length));
      int hash = 1;
      for (byte one : first) hash = 31 * hash + one;
      Check.equal(hash, Arrays.hashCode(first));
    }
  }

  static void testStrings() {
    for (int highest : new int[] {'z', 0xff, 0x100, 0xfff0}) {
      for (int length = 1; length < LONGEST; length++) checkString(text(length, highest));
    }
  }

  static void checkString(char[] chars) {
    String string = new String(chars);
    Check.equal(chars, string.toCharArray());
    int hash = 0;
    for (char one : chars) hash = 31 * hash + one;
    Check.equal(hash, string.hashCode());
    Check.that(string.equals(new String(string.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8)));
    Check.equal(string + '\u4e00', new StringBuilder(string).append('\u4e00').toString());

    byte[] latin1 = string.getBytes(StandardCharsets.ISO_8859_1);
    for (int i = 0; i < chars.length; i++) Check.equal(chars[i] > 0xff ? (byte) '?' : (byte) chars[i], latin1[i]);

    int changed = RANDOM.nextInt(chars.length);
    chars[changed] -= 7;
    String other = new String(chars);
    Check.that(!string.equals(other));
    Check.equal(7, string.compareTo(other));
    Check.equal(-1, string.compareTo(string + 'a'));
    Check.equal(changed, other.indexOf(chars[changed]));
    Check.equal(-1, other.indexOf(chars[changed], changed + 1));
    Check.equal(changed / 2, other.indexOf(other.substring(changed / 2, changed + 1)));
    Check.equal(-1, string.indexOf(other));
  }

  static void testSearches() {
    for (int round = 0; round < 20_000; round++) {
      String text = new String(text(RANDOM.nextInt(100), 'z')) + (round % 2 == 0 ? "" : "\u7a00");
      String part = new String(text(1 + RANDOM.nextInt(5), 'z')) + (round % 8 == 1 ? "\u7a00" : "");
      int from = RANDOM.nextInt(text.length() + 1);
      int expected = from;
      while (expected < text.length() && !text.startsWith(part, expected)) expected++;
      Check.equal(expected < text.length() ? expected : -1, text.indexOf(part, from));
      Check.equal(text.indexOf(part.substring(0, 1), from), text.indexOf(part.charAt(0), from));
    }
  }

  static BigInteger number(int bits) {
    return RANDOM.nextInt(4) == 0 ? BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE)
                                  : new BigInteger(bits, RANDOM).setBit(bits - 1);
  }

  // Division is the JDK's own bytecode.
  static void testBigNumbers() {
    for (int bits : new int[] {2, 31, 32, 33, 64, 65, 96, 127, 128, 700, 1024, 2047, 4096, 5200, 16_384}) {
      for (int round = 0; round < (bits < 3000 ? 20 : 1); round++) {
        BigInteger modulus = number(bits).setBit(0);
        BigInteger base = number(1 + RANDOM.nextInt(bits + 64));
        Check.equal(base, base.pow(2).divide(base));
        Check.equal(base.pow(11).mod(modulus), base.modPow(BigInteger.valueOf(11), modulus));
      }
    }
  }

  static void testMathIsWithinAnUlpOfStrictMath() {
    double[] special = {0.0, -0.0, 1, -1, 2, 0.5, -3, 1e300, Double.MIN_VALUE, Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY, Double.NaN};
    for (double x : special) {
      for (double y : special) checkMath(x, y);
    }
    for (int round = 0; round < 1000; round++) checkMath(RANDOM.nextDouble(100), RANDOM.nextGaussian());
    Check.equal(0x1p-54, Math.fma(0.1, 10, -1));
    Check.equal(0x1p-26f, Math.fma(0.1f, 10, -1));
  }

  static void checkMath(double x, double y) {
    double[] pairs = {Math.sin(x), StrictMath.sin(x), Math.cos(x), StrictMath.cos(x), Math.tan(x), StrictMath.tan(x),
        Math.exp(y), StrictMath.exp(y), Math.log(x), StrictMath.log(x), Math.pow(x, y), StrictMath.pow(x, y)};
    for (int i = 0; i < pairs.length; i += 2) {
      Check.that(Math.abs(Double.doubleToLongBits(pairs[i]) - Double.doubleToLongBits(pairs[i + 1])) <= 1);
    }
  }

  static void checkCrc(Checksum checksum, int polynomial, byte[] bytes) {
    int expected = -1;
    for (int i = 1; i < bytes.length; i++) {
      expected ^= bytes[i] & 0xff;
      for (int bit = 0; bit < 8; bit++) expected = expected >>> 1 ^ (expected & 1) * polynomial;
    }
    checksum.update(bytes[1]);
    checksum.update(bytes, 2, bytes.length - 2);
    Check.equal(~expected & 0xffff_ffffL, checksum.getValue());
  }

  static void testChecksums() {
    for (int length = 2; length < LONGEST; length++) {
      checkCrc(new CRC32(), 0xedb88320, bytes(length));
      checkCrc(new CRC32C(), 0x82f63b78, bytes(length));
    }
  }

  static String digestOfAMillionLetters(String algorithm) throws Exception {
    byte[] message = "a".repeat(1_000_000).getBytes(StandardCharsets.US_ASCII);
    return HEX.formatHex(MessageDigest.getInstance(algorithm).digest(message), 0, 16);
  }

  static void testDigests() throws Exception {
    Check.equal("7707d6ae4e027c70eea2a935c2296f21", digestOfAMillionLetters("MD5"));
    Check.equal("34aa973cd4c4daa4f61eeb2bdbad2731", digestOfAMillionLetters("SHA-1"));
    Check.equal("cdc76e5c9914fb9281a1c7e284d73e67", digestOfAMillionLetters("SHA-256"));
    Check.equal("e718483d0ce769644e2e42c7bc15b463", digestOfAMillionLetters("SHA-512"));
  }

  // FIPS 197, appendix C.
  static void testAes() throws Exception {
    String[] expected = {
        "69c4e0d86a7b0430d8cdb78070b4c55a", "dda97ca4864cdfe06eaf70a0ec0d7191", "8ea2b7ca516745bfeafc49904b496089"};
    byte[] plain = HEX.parseHex("00112233445566778899aabbccddeeff".repeat(3));
    for (int size = 0; size < expected.length; size++) {
      byte[] key = new byte[16 + 8 * size];
      for (int i = 0; i < key.length; i++) key[i] = (byte) i;
      Cipher cipher = Cipher.getInstance("AES/ECB/NoPadding");
      cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"));
      byte[] secret = cipher.doFinal(plain);
      Check.equal(expected[size].repeat(3), HEX.formatHex(secret));
      cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, "AES"));
      Check.equal(plain, cipher.doFinal(secret));
    }
  }

  static Cipher cipher(String name, int mode, byte[] key, byte[] iv) throws Exception {
    Cipher cipher = Cipher.getInstance(name + "/NoPadding");
    cipher.init(mode, new SecretKeySpec(key, name.split("/")[0]), iv != null ? new IvParameterSpec(iv) : null);
    return cipher;
  }

  static byte[] inPieces(Cipher cipher, byte[] input) throws Exception {
    byte[] data = input.clone();
    int read = RANDOM.nextInt(data.length + 1);
    int written = cipher.update(data, 0, read, data, 0);
    cipher.doFinal(data, read, data.length - read, data, written);
    return data;
  }

  // Against their definitions over single blocks. DES is a cipher that the routines decline.
  static void testModes() throws Exception {
    for (int round = 0; round < 150; round++) {
      String name = round % 10 == 9 ? "DES" : "AES";
      byte[] key = bytes(name.equals("DES") ? 8 : 16 + round % 3 * 8);
      Cipher blocks = cipher(name + "/ECB", Cipher.ENCRYPT_MODE, key, null);
      int size = blocks.getBlockSize();
      byte[] iv = bytes(size);
      Arrays.fill(iv, RANDOM.nextInt(size), size - 1, (byte) -1); // so that the counter carries
      byte[] plain = bytes(size * RANDOM.nextInt(40));
      byte[] chained = plain.clone();
      byte[] counted = plain.clone();
      byte[] counter = iv.clone();
      for (int at = 0; at < plain.length; at += size) {
        for (int i = 0; i < size; i++) chained[at + i] ^= at == 0 ? iv[i] : chained[at - size + i];
        blocks.doFinal(chained, at, size, chained, at);
        byte[] stream = blocks.doFinal(counter);
        for (int i = 0; i < size; i++) counted[at + i] ^= stream[i];
        for (int i = size - 1; i >= 0 && ++counter[i] == 0;) i--;
      }
      Check.equal(chained, inPieces(cipher(name + "/CBC", Cipher.ENCRYPT_MODE, key, iv), plain));
      Check.equal(plain, inPieces(cipher(name + "/CBC", Cipher.DECRYPT_MODE, key, iv), chained));
      Check.equal(counted, inPieces(cipher(name + "/CTR", Cipher.ENCRYPT_MODE, key, iv), plain));
    }
  }

  static void testGcmGivesTheSameInBatchesAsBlockByBlock() throws Exception {
    for (int length = 200; length < 700; length += 7) {
      byte[] plain = bytes(length);
      var key = new SecretKeySpec(bytes(16), "AES");
      Cipher whole = Cipher.getInstance("AES/GCM/NoPadding");
      Cipher slowly = Cipher.getInstance("AES/GCM/NoPadding");
      whole.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, new byte[12]));
      slowly.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, new byte[12]));
      byte[] secret = new byte[length + 16];
      int written = 0;
      for (int at = 0; at < length; at += 16)
        written += slowly.update(plain, at, Math.min(16, length - at), secret, written);
      slowly.doFinal(secret, written);
      Check.equal(secret, whole.doFinal(plain));
    }
  }

  // The GCM specification's test case 2.
  static void testGcm() throws Exception {
    for (int round = 0; round < 3; round++) {
      Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
      cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[16], "AES"), new GCMParameterSpec(128, new byte[12]));
      Check.equal("0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf",
          HEX.formatHex(cipher.doFinal(new byte[16])));
    }
  }
}
