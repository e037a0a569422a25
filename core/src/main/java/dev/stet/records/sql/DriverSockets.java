package dev.stet.records.sql;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketOption;
import java.util.Map;
import java.util.Properties;
import javax.net.SocketFactory;
import jdk.net.ExtendedSocketOptions;

/** Makes the sockets that the drivers cannot make. They create this class by its name. */
public final class DriverSockets extends SocketFactory {
  /** The option that holds the path of a Unix socket. MariaDB's driver knows it by this name. */
  static final String PATH = "localSocket";

  static final Map<String, SocketOption<Integer>> KEEPALIVES =
      Map.of(
          "keepalives_idle", ExtendedSocketOptions.TCP_KEEPIDLE,
          "keepalives_interval", ExtendedSocketOptions.TCP_KEEPINTERVAL,
          "keepalives_count", ExtendedSocketOptions.TCP_KEEPCOUNT);

  /** The options of the connection that this thread is making. */
  static final ScopedValue<Properties> OPTIONS = ScopedValue.newInstance();

  private final Properties options;

  /** For MariaDB's driver, which passes nothing. */
  public DriverSockets() {
    this(OPTIONS.get());
  }

  /** For PostgreSQL's driver, which may connect on a thread of its own. */
  public DriverSockets(Properties options) {
    this.options = options;
  }

  /** Has the driver use this class, if one of the options needs it. */
  static void addIfNeeded(Map<String, String> options) {
    if (options.keySet().stream()
        .anyMatch(
            name -> name.equals(PATH) || name.equals("hostaddr") || KEEPALIVES.containsKey(name))) {
      options.putIfAbsent("socketFactory", DriverSockets.class.getName());
    }
  }

  @Override
  public Socket createSocket() throws IOException {
    if (options.getProperty(PATH) != null) {
      return new UnixSocket(options.getProperty(PATH), options.getProperty("requirepeer", ""));
    }
    Socket socket = new Socket();
    try {
      for (Map.Entry<String, SocketOption<Integer>> each : KEEPALIVES.entrySet()) {
        if (number(each.getKey(), "0") > 0) {
          socket.setOption(each.getValue(), number(each.getKey(), "0"));
        }
      }
      // The driver takes a connected socket as it is, and uses the host's name only to verify it.
      if (options.getProperty("hostaddr") != null) {
        socket.connect(
            new InetSocketAddress(options.getProperty("hostaddr"), number("PGPORT", "5432")),
            number("connectTimeout", "10") * 1000);
      }
      return socket;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  private int number(String option, String otherwise) {
    return Integer.parseInt(options.getProperty(option, otherwise));
  }

  @Override
  public Socket createSocket(String host, int port) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
    throw new UnsupportedOperationException();
  }
}
