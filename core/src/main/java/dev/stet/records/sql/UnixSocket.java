package dev.stet.records.sql;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;

/**
 * A Unix socket as the {@link Socket} that drivers need. The JDK has it only as a channel, which
 * must not block: it would have no timeout, and an interrupt would close it before the run is
 * recorded.
 */
final class UnixSocket extends Socket {
  private final String path;
  private final String peer;
  private final SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
  private final Selector selector = Selector.open();

  /** The server must run as the user {@code peer}, unless that is empty. */
  UnixSocket(String path, String peer) throws IOException {
    this.path = path;
    this.peer = peer;
  }

  @Override
  public void connect(SocketAddress unused, int timeout) throws IOException {
    try {
      channel.connect(UnixDomainSocketAddress.of(path));
      channel.configureBlocking(false);
      String owner = channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user().getName();
      if (!peer.isEmpty() && !peer.equals(owner)) {
        throw new IOException("requirepeer is " + peer + ", but the server runs as " + owner);
      }
    } catch (IOException e) {
      close();
      throw new SocketException(path + ": " + e.getMessage());
    }
  }

  @Override
  public boolean isConnected() {
    return channel.isConnected();
  }

  private void await(int operation, int millis) throws IOException {
    boolean interrupted = Thread.interrupted();
    try {
      channel.register(selector, operation);
      if (selector.select(_ -> {}, millis) == 0
          && millis > 0
          && !Thread.currentThread().isInterrupted()) {
        throw new SocketTimeoutException(path + ": the server does not answer");
      }
    } catch (ClosedSelectorException e) {
      throw new SocketException(path + ": the socket is closed");
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public InputStream getInputStream() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }

      @Override
      public int read(byte[] bytes, int from, int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.wrap(bytes, from, length);
        int count;
        while ((count = channel.read(buffer)) == 0 && length > 0) {
          await(SelectionKey.OP_READ, getSoTimeout());
        }
        return count;
      }
    };
  }

  @Override
  public OutputStream getOutputStream() {
    return new OutputStream() {
      @Override
      public void write(int one) throws IOException {
        write(new byte[] {(byte) one}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int from, int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.wrap(bytes, from, length);
        while (buffer.hasRemaining()) {
          if (channel.write(buffer) == 0) {
            await(SelectionKey.OP_WRITE, 0);
          }
        }
      }
    };
  }

  @Override
  public void close() throws IOException {
    try (channel;
        selector) {
      super.close();
    }
  }
}
