package insula.servlet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A session as named bytes, which refer to no class. It is what moves to another version, to disk and to Redis. */
record SessionImage(Map<String, byte[]> fields) {
  // Decimal numbers.
  static final String CREATED = "created";
  static final String ACCESSED = "accessed";
  static final String MAX_IDLE = "max-idle";
  // Serialized objects. The name of an attributes' field goes on with theirs, each after the separator.
  static final String NOTES = "notes";
  static final String ATTRIBUTES = "attributes";
  static final String SEPARATOR = "\0";

  SessionImage() {
    this(new HashMap<>());
  }

  long number(String field) {
    return fields.containsKey(field) ? Long.parseLong(new String(fields.get(field), US_ASCII)) : 0;
  }

  void setNumber(String field, long value) {
    fields.put(field, Long.toString(value).getBytes(US_ASCII));
  }

  /** The fields that differ or are in one alone, but for the time of access. */
  List<String> changesSince(SessionImage before) {
    List<String> changed = new ArrayList<>(before.fields.keySet());
    changed.removeAll(fields.keySet());
    for (Map.Entry<String, byte[]> field : fields.entrySet()) {
      if (!Arrays.equals(field.getValue(), before.fields.get(field.getKey()))) {
        changed.add(field.getKey());
      }
    }
    changed.remove(ACCESSED);
    return changed;
  }

  /** Makes those fields as they are in {@code model}, which may lack them. */
  void take(List<String> names, SessionImage model) {
    for (String name : names) {
      if (model.fields.containsKey(name)) {
        fields.put(name, model.fields.get(name));
      } else {
        fields.remove(name);
      }
    }
  }

  SessionImage copy() {
    return new SessionImage(new HashMap<>(fields));
  }

  long idleMillis() {
    return System.currentTimeMillis() - number(ACCESSED);
  }

  boolean hasExpired() {
    return number(MAX_IDLE) > 0 && idleMillis() >= number(MAX_IDLE) * 1000;
  }
}
