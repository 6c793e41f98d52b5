/** Arithmetic, conversions and comparisons at their edges (JVMS 2.8, 6.5). Operands pass through calls, unfolded. */
final class Arithmetic {
  static int i(int value) {
    return value;
  }
  static long l(long value) {
    return value;
  }
  static float f(float value) {
    return value;
  }
  static double d(double value) {
    return value;
  }

  static void testIntsWrap() {
    Check.equal(Integer.MIN_VALUE, i(Integer.MAX_VALUE) + 1);
    Check.equal(Integer.MAX_VALUE, i(Integer.MIN_VALUE) - 1);
    Check.equal(1, i(Integer.MAX_VALUE) * Integer.MAX_VALUE);
    Check.equal(Integer.MIN_VALUE, -i(Integer.MIN_VALUE));
    int counter = i(Integer.MAX_VALUE);
    counter += 127;
    counter -= 30_000;
    Check.equal(Integer.MAX_VALUE - 29_873, counter);
  }

  static void testLongsWrap() {
    Check.equal(Long.MIN_VALUE, l(Long.MAX_VALUE) + 1);
    Check.equal(Long.MAX_VALUE, l(Long.MIN_VALUE) - 1);
    Check.equal(0x2_0000_0001L, l(0x1_0000_0001L) * 0x1_0000_0001L);
    Check.equal(Long.MIN_VALUE, -l(Long.MIN_VALUE));
    Check.equal(-1L, Math.multiplyHigh(l(-1), 5));
    Check.raises(ArithmeticException.class, () -> Math.addExact(l(Long.MAX_VALUE), 1));
  }

  static void testDivisionTruncatesAndNeverTraps() {
    Check.equal(new int[] {-3, -1, -3, 1}, new int[] {i(-7) / 2, i(-7) % 2, 7 / i(-2), 7 % i(-2)});
    Check.equal(new long[] {-3, -1}, new long[] {l(-7) / 2, l(-7) % 2});
    Check.equal(Integer.MIN_VALUE, Integer.MIN_VALUE / i(-1));
    Check.equal(0, Integer.MIN_VALUE % i(-1));
    Check.equal(Long.MIN_VALUE, Long.MIN_VALUE / l(-1));
    Check.equal(0L, Long.MIN_VALUE % l(-1));
    Check.equal("/ by zero", Check.raises(ArithmeticException.class, () -> i(1 / i(0))).getMessage());
    Check.raises(ArithmeticException.class, () -> i(1 % i(0)));
    Check.raises(ArithmeticException.class, () -> l(1 / l(0)));
    Check.raises(ArithmeticException.class, () -> l(1 % l(0)));
  }

  static void testShiftsMaskTheirDistance() {
    Check.equal(
        new int[] {2, -4, 15, Integer.MIN_VALUE}, new int[] {1 << i(33), -8 >> i(33), -1 >>> i(60), 1 << i(-1)});
    Check.equal(new long[] {1L << 33, 2, -4, 15}, new long[] {1L << i(33), 1L << i(65), -8L >> i(65), -1L >>> i(-4)});
  }

  static void testBitwise() {
    Check.equal(new int[] {8, 14, 6, -13}, new int[] {i(12) & 10, i(12) | 10, i(12) ^ 10, ~i(12)});
    long high = l(12L << 40);
    Check.equal(
        new long[] {8L << 40, 14L << 40, 6L << 40}, new long[] {high & 10L << 40, high | 10L << 40, high ^ 10L << 40});
    Check.equal(new int[] {32, 64, 2, 0x04030201},
        new int[] {Integer.numberOfLeadingZeros(i(0)), Long.numberOfTrailingZeros(l(0)), Long.bitCount(high),
            Integer.reverseBytes(i(0x01020304))});
  }

  static void testFloatingPoint() {
    Check.equal(0.30000000000000004, d(0.1) + 0.2);
    Check.equal(16_777_216f, f(16_777_216f) + 1);
    Check.equal(new float[] {-0f, 0f, 1.5f, Float.NEGATIVE_INFINITY, Float.NaN, -1.5f},
        new float[] {-f(0), f(0) - 0, f(0.5f) * 3, 1 / f(-0f), f(0) / 0, f(-5.5f) % 2});
    Check.equal(new double[] {-0d, Double.NaN, 0d, Double.POSITIVE_INFINITY, 1.5, 3, Double.NaN},
        new double[] {d(0) * -1, d(1 / 0d) - 1 / 0d, d(Double.MIN_VALUE) / 2, d(Double.MAX_VALUE) * 2, d(5.5) % -2,
            d(3) % (1 / 0d), d(3) % 0});
  }

  static void testMultiplyAndAddRoundsTwice() {
    Check.equal(0d, d(0.1) * 10 - 1);
    Check.equal(0x1p-54, Math.fma(d(0.1), 10, -1));
  }

  static void testMathKeepsItsSpecialCases() {
    Check.equal(new double[] {-0d, 0d, Double.NaN, 0d, -0d, -1, 2, Double.NaN, 1024, 1},
        new double[] {Math.min(d(0), -0d), Math.max(d(-0d), 0), Math.max(d(1), Double.NaN), Math.abs(d(-0d)),
            Math.ceil(d(-0.5)), Math.floor(d(-0.5)), Math.rint(d(2.5)), Math.sqrt(d(-1)), Math.pow(d(2), 10),
            Math.exp(d(0))});
    Check.equal(Double.NaN, Math.pow(d(1), Double.NaN));
    Check.equal(0.8414709848078965, StrictMath.sin(d(1)));
  }

  static void testNarrowingSaturates() {
    Check.equal(new int[] {0, Integer.MAX_VALUE, Integer.MIN_VALUE, -1, 0, Integer.MAX_VALUE, Integer.MIN_VALUE},
        new int[] {(int) f(Float.NaN), (int) f(3e9f), (int) f(-3e9f), (int) f(-1.9f), (int) d(Double.NaN),
            (int) d(0x1p31), (int) d(-1e300)});
    Check.equal(new long[] {0, Long.MAX_VALUE, Long.MIN_VALUE, 0, Long.MAX_VALUE, 3_000_000_000L},
        new long[] {(long) f(Float.NaN), (long) f(1e30f), (long) f(-1e30f), (long) d(Double.NaN), (long) d(0x1p63),
            (long) d(3e9)});
    Check.equal(new int[] {-128, 0xffff, -32_768, -1},
        new int[] {(byte) i(0x180), (char) i(-1), (short) i(0x18000), (int) l(0x1_ffff_ffffL)});
    Check.equal(Float.POSITIVE_INFINITY, (float) d(1e40));
  }

  static void testWideningRoundsToNearest() {
    Check.equal(-1L, (long) i(-1));
    Check.equal(16_777_216f, (float) i(16_777_217));
    Check.equal(0x1.000002p62f, (float) l((1L << 62) + (1L << 38) + 1));
    Check.equal(0x1p63, (double) l(Long.MAX_VALUE));
    Check.equal(-7d, (double) i(-7));
    Check.equal(0.10000000149011612, (double) f(0.1f));
  }

  static void testNaNIsUnordered() {
    float f = f(Float.NaN);
    double d = d(Double.NaN);
    Check.that(!(f < 0) && !(f > 0) && !(f <= 0) && !(f >= 0) && f != f);
    Check.that(!(d < 0) && !(d > 0) && !(d <= 0) && !(d >= 0) && d != d);
    Check.that(d(0) == -0d && f(1) < 2 && d(2) > 1 && l(Long.MIN_VALUE) < 1 && l(1L << 32) > 1 && l(5) == 5);
    Check.equal(0x7fc0_1234, Float.floatToRawIntBits(f(Float.intBitsToFloat(0x7fc0_1234))));
  }
}
