package insula.websocket;

import jakarta.websocket.CloseReason;
import jakarta.websocket.CloseReason.CloseCodes;

/**
 * Follows the headers of a client's frames (RFC 6455, 5.2). Tyrus would take a frame that is not masked, and would
 * buffer up to its limit before it objects to one that is too long.
 */
final class FrameGuard {
  private static final int MASK_BYTES = 4;

  private enum Next { OPCODE, LENGTH, LONG_LENGTH, REST }

  private final long limit;
  private Next next = Next.OPCODE;
  private int lengthBytes;
  private long remaining;

  FrameGuard(long limit) {
    this.limit = limit;
  }

  /** Null, or why the connection must end. */
  CloseReason check(byte[] bytes, int count) {
    for (int at = 0; at < count;) {
      switch (next) {
        case OPCODE -> {
          at++;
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
          if (remaining > limit) {
            return new CloseReason(CloseCodes.TOO_BIG, "The frame is too long");
          } else if (--lengthBytes == 0) {
            remaining += MASK_BYTES;
            next = Next.REST;
          }
        }
        case REST -> {
          int skipped = (int) Math.min(remaining, count - at);
          at += skipped;
          next = (remaining -= skipped) == 0 ? Next.OPCODE : Next.REST;
        }
      }
    }
    return null;
  }
}
