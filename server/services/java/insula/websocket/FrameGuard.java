package insula.websocket;

import jakarta.websocket.CloseReason;
import jakarta.websocket.CloseReason.CloseCodes;

/**
 * Follows the headers of a client's frames (RFC 6455, 5.2). Tyrus would take a frame that is not masked, and would
 * buffer one of any length.
 */
final class FrameGuard {
  private static final int MASK_BYTES = 4;
  private static final CloseReason TOO_LONG = new CloseReason(CloseCodes.TOO_BIG, "The frame is too long");

  private enum Next { OPCODE, LENGTH, LONG_LENGTH, REST }

  private final Supervisor limits;
  private final byte[] mask = new byte[MASK_BYTES];
  private Next next = Next.OPCODE;
  private int opcode;
  private int lengthBytes;
  // Of the mask and the data.
  private long remaining;
  private long passed;
  private long size;

  FrameGuard(Supervisor limits) {
    this.limits = limits;
  }

  /** Null, or why the connection must end. */
  CloseReason check(byte[] bytes, int count) {
    for (int at = 0; at < count;) {
      switch (next) {
        case OPCODE -> {
          opcode = bytes[at++] & 0x7F; // with the flag of compression it is none, as the length is not the data's
          passed = size = 0;
          next = Next.LENGTH;
        }
        case LENGTH -> {
          if (bytes[at] >= 0) {
            return new CloseReason(CloseCodes.PROTOCOL_ERROR, "A client must mask its frames");
          }
          int length = bytes[at++] & 0x7F;
          lengthBytes = length == 126 ? 2 : 8;
          remaining = length < 126 ? length + MASK_BYTES : 0;
          next = length < 126 ? Next.REST : Next.LONG_LENGTH;
        }
        case LONG_LENGTH -> {
          remaining = remaining << 8 | bytes[at++] & 0xFF;
          if (remaining > limits.frameLimit()) {
            return TOO_LONG;
          } else if (--lengthBytes == 0) {
            remaining += MASK_BYTES;
            next = Next.REST;
          }
        }
        case REST -> {
          int arrived = (int) Math.min(remaining, count - at);
          measure(bytes, at, at += arrived);
          if (!limits.allows(opcode, size)) {
            return TOO_LONG;
          }
          next = (remaining -= arrived) == 0 ? Next.OPCODE : Next.REST;
        }
      }
    }
    return null;
  }

  private void measure(byte[] bytes, int from, int to) {
    for (int at = from; at < to; at++, passed++) {
      if (passed < MASK_BYTES) {
        mask[(int) passed] = bytes[at];
      } else {
        size += Supervisor.sizeOf(opcode, bytes[at] ^ mask[(int) (passed & 3)]);
      }
    }
  }
}
