import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.PointerByReference;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.sqlite.Function;

/** Three libraries that bring native code: sqlite-jdbc, JNA and zstd-jni. */
public final class NativeLibraries {
  public interface Comparison extends Callback {
    int invoke(Pointer left, Pointer right);
  }

  public interface ThreadBody extends Callback {
    Pointer invoke(Pointer argument);
  }

  public interface C extends Library {
    int snprintf(byte[] buffer, long size, String format, Object... values);

    double frexp(double value, IntByReference exponent);

    void qsort(Pointer base, long count, long size, Comparison comparison);

    int pthread_create(PointerByReference thread, Pointer attributes, ThreadBody body, Pointer argument);

    int pthread_join(Pointer thread, PointerByReference result);
  }

  /** JNA binds these with RegisterNatives. */
  private static final class Direct {
    static native double ldexp(double value, int exponent);

    static native long strlen(String text);
  }

  public static void main(String[] args) throws Exception {
    sqlite();
    jna();
    zstd();
  }

  private static void sqlite() throws SQLException {
    try (var database = DriverManager.getConnection("jdbc:sqlite:test.db");
        var statement = database.createStatement()) {
      Cases.check("sqlite rows", () -> {
        statement.execute("create table item (id integer primary key, name text, price real, image blob)");
        database.setAutoCommit(false);
        try (var insert = database.prepareStatement("insert into item values (?, ?, ?, ?)")) {
          for (int i = 0; i < 5000; i++) {
            insert.setInt(1, i);
            insert.setString(2, "caf\u00e9 \ud83c\udf70 " + i);
            insert.setDouble(3, i / 8.0);
            insert.setBytes(4, Cases.sampleText(i % 20));
            insert.execute();
          }
        }
        database.commit();
        var row = statement.executeQuery("select max(name), sum(price), max(image) from item");
        return List.of(row.getString(1).hashCode(), row.getDouble(2), Cases.digest(row.getBytes(3)));
      });
      Cases.check("sqlite function", () -> {
        Function.create(database, "square", new Function() {
          @Override
          protected void xFunc() throws SQLException {
            result(value_long(0) * value_long(0));
          }
        });
        return statement.executeQuery("select sum(square(id)) from item").getLong(1);
      });
      Cases.check("sqlite error", () -> {
        try {
          return statement.execute("insert into item (id) values (1)");
        } catch (SQLException expected) {
          return expected.getMessage();
        }
      });
    }
  }

  private static void jna() {
    C c = Native.load("c", C.class);
    Cases.check("jna variadic call", () -> {
      byte[] buffer = new byte[64];
      c.snprintf(buffer, buffer.length, "%s %d %.2f", "text", 42, 2.5);
      return Native.toString(buffer);
    });
    Cases.check("jna result by reference", () -> {
      var exponent = new IntByReference();
      return List.of(c.frexp(48, exponent), exponent.getValue());
    });
    Cases.check("jna callback", () -> {
      try (Memory numbers = new Memory(20)) {
        numbers.write(0, new int[] {4, 1, 5, 3, 2}, 0, 5);
        c.qsort(numbers, 5, 4, (left, right) -> left.getInt(0) - right.getInt(0));
        return Arrays.toString(numbers.getIntArray(0, 5));
      }
    });
    Cases.check("jna callback on a native thread", () -> {
      Thread main = Thread.currentThread();
      ThreadBody body = argument -> new Pointer(Thread.currentThread() == main ? 1 : 2);
      var thread = new PointerByReference();
      var result = new PointerByReference();
      c.pthread_create(thread, null, body, null);
      c.pthread_join(thread.getValue(), result);
      java.lang.ref.Reference.reachabilityFence(body);
      return result.getValue();
    });
    Cases.check("jna direct mapping", () -> {
      Native.register(Direct.class, "c");
      return List.of(Direct.ldexp(0.75, 6), Direct.strlen("seven.."));
    });
  }

  private static void zstd() {
    byte[] text = Cases.sampleText(100_000);
    Cases.check("zstd arrays", () -> Cases.digest(Zstd.decompress(Zstd.compress(text, 5), text.length)));
    Cases.check("zstd direct buffers", () -> {
      ByteBuffer packed = Zstd.compress(ByteBuffer.allocateDirect(text.length).put(text).flip(), 3);
      return List.of(packed.remaining(), Zstd.decompress(packed, text.length).equals(ByteBuffer.wrap(text)));
    });
    Cases.check("zstd streams", () -> {
      var packed = new ByteArrayOutputStream();
      try (var out = new ZstdOutputStream(packed)) {
        out.write(text);
      }
      try (var in = new ZstdInputStream(new ByteArrayInputStream(packed.toByteArray()))) {
        return Cases.digest(in.readAllBytes());
      }
    });
  }
}
