package insula.websocket;

import jakarta.websocket.CloseReason;
import jakarta.websocket.CloseReason.CloseCodes;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.glassfish.tyrus.core.TyrusExtension;
import org.glassfish.tyrus.core.extension.ExtendedExtension;
import org.glassfish.tyrus.core.frame.CloseFrame;
import org.glassfish.tyrus.core.frame.Frame;

/**
 * permessage-deflate (RFC 7692). Both sides compress each message by itself, so between messages a connection holds
 * none of zlib's 300 KiB, and senders need no lock.
 */
final class Deflate implements ExtendedExtension {
  static final String NAME = "permessage-deflate";
  static final String NO_HISTORY = "server_no_context_takeover";

  private static final List<Parameter> TERMS = List.of(new TyrusExtension.TyrusParameter(NO_HISTORY, null),
      new TyrusExtension.TyrusParameter("client_no_context_takeover", null));
  /** Ends each message's data, and is not sent (7.2.1). */
  private static final byte[] TAIL = {0, 0, -1, -1};
  private static final int SHORTEST_WORTH_IT = 128;
  private static final int CHUNK = 4096;

  /** Of the connection whose frame is being handled. */
  private final Supplier<Supervisor> limits;

  Deflate(Supplier<Supervisor> limits) {
    this.limits = limits;
  }

  /** The JDK's zlib cannot keep to a smaller window. */
  static boolean canAccept(String offer) {
    return offer.matches(NAME + "(\\s*;\\s*((server|client)_no_context_takeover|client_max_window_bits[^;]*)){0,3}");
  }

  @Override
  public Frame processIncoming(ExtensionContext context, Frame frame) {
    if (startsMessage(frame) && frame.isRsv1() && !context.getProperties().containsKey(NAME)) {
      context.getProperties().put(NAME, new Inflater(true));
    } else if (frame.getOpcode() != 0 || frame.isRsv1() || !context.getProperties().containsKey(NAME)) {
      return frame; // Tyrus objects to what is out of place
    }
    Inflater inflater = (Inflater) context.getProperties().get(NAME);
    ByteArrayOutputStream plain = new ByteArrayOutputStream();
    try {
      if (!inflate(inflater, frame.getPayloadData(), plain) || frame.isFin() && !inflate(inflater, TAIL, plain)) {
        return tooBig();
      }
    } catch (DataFormatException damaged) {
      return new CloseFrame(new CloseReason(CloseCodes.NOT_CONSISTENT, "The message cannot be inflated"));
    }
    if (frame.isFin()) {
      destroy(context);
    }
    byte[] data = plain.toByteArray();
    int size = 0;
    for (byte octet : data) {
      size += Supervisor.sizeOf(frame.getOpcode(), octet);
    }
    return limits.get().allows(frame.getOpcode(), size) ? Frame.builder(frame).rsv1(false).payloadData(data).build()
                                                        : tooBig();
  }

  private static Frame tooBig() {
    return new CloseFrame(new CloseReason(CloseCodes.TOO_BIG, "The frame inflates to too much"));
  }

  /** False as soon as it is past the limit. */
  private boolean inflate(Inflater inflater, byte[] data, ByteArrayOutputStream plain) throws DataFormatException {
    int limit = limits.get().frameLimit();
    inflater.setInput(data);
    byte[] chunk = new byte[CHUNK];
    for (int count; plain.size() <= limit && (count = inflater.inflate(chunk)) > 0;) {
      plain.write(chunk, 0, count);
    }
    return plain.size() <= limit;
  }

  /** A message that is sent in pieces goes as it is. */
  @Override
  public Frame processOutgoing(ExtensionContext context, Frame frame) {
    if (!startsMessage(frame) || !frame.isFin() || frame.getPayloadLength() < SHORTEST_WORTH_IT) {
      return frame;
    }
    // What does not fit in here has not become smaller.
    byte[] packed = new byte[(int) frame.getPayloadLength()];
    Deflater deflater = new Deflater(Deflater.BEST_SPEED, true);
    try {
      deflater.setInput(frame.getPayloadData());
      int count = deflater.deflate(packed, 0, packed.length, Deflater.SYNC_FLUSH);
      return count == packed.length
          ? frame
          : Frame.builder(frame).rsv1(true).payloadData(Arrays.copyOf(packed, count - TAIL.length)).build();
    } finally {
      deflater.end();
    }
  }

  private static boolean startsMessage(Frame frame) {
    return frame.getOpcode() == Supervisor.TEXT || frame.getOpcode() == Supervisor.BINARY;
  }

  @Override
  public void destroy(ExtensionContext context) {
    if (context.getProperties().remove(NAME) instanceof Inflater inflater) {
      inflater.end();
    }
  }

  @Override
  public List<Parameter> onExtensionNegotiation(ExtensionContext context, List<Parameter> offered) {
    return TERMS;
  }

  @Override
  public void onHandshakeResponse(ExtensionContext context, List<Parameter> agreed) {}

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public List<Parameter> getParameters() {
    return TERMS;
  }
}
